#include "check.cuh"

// True if each thread can read what its mirror image wrote, and no other block interferes.
template <class T>
__device__ __noinline__ bool is_shared(T* slots) {
  const unsigned mirror = block_size() - 1 - own_rank();
  slots[own_rank()] = blockIdx.x * 1000 + own_rank();
  __syncthreads();
  const bool seen = slots[mirror] == blockIdx.x * 1000 + mirror;
  __syncthreads();
  return seen && __isShared(const_cast<const void*>(static_cast<volatile void*>(slots)));
}

// Hidden from the optimizer, which would answer from the declaration.
__device__ size_t number_of(const volatile void* address) {
  volatile size_t number = reinterpret_cast<size_t>(address);
  return number;
}
__device__ bool is_aligned(const volatile void* address, size_t bytes) {
  return number_of(address) % bytes == 0;
}

constexpr int kSlots = 128;

#define DECLARE_TILE(type, name) __shared__ type name[kSlots]

__shared__ int at_file_scope[kSlots];
static __device__ __shared__ int with_every_keyword[kSlots];

template <class T, int Count>
__device__ T* in_template() {
  __shared__ T slots[Count];
  return slots;
}

template <class A, class B>
struct Tiles {
  A a[kSlots];
  B b[kSlots];

  __device__ Tiles() {}
  __device__ ~Tiles() {}
  static __device__ A* in_static_method() {
    static __shared__ A slots[kSlots];
    return slots;
  }
};

__global__ void static_shared_memory_is_shared_wherever_it_is_declared() {
  DECLARE_TILE(float, in_macro);
  const auto in_lambda = [] {
    __shared__ int slots[kSlots];
    return slots;
  };
  CHECK(is_shared(in_macro));
  CHECK(is_shared(in_lambda()));
  CHECK(is_shared(at_file_scope));
  CHECK(is_shared(with_every_keyword));
  CHECK(is_shared(in_template<double, kSlots>()));
  CHECK(in_template<int, kSlots>() != in_template<int, kSlots + 1>());
  CHECK(is_shared(Tiles<int, int>::in_static_method()));
  switch (blockIdx.x % 2) {
    case 0: __shared__ int after_label[kSlots]; CHECK(is_shared(after_label));
  }
}

__global__ void static_shared_memory_is_shared_however_it_is_declared() {
  // clang-format off
  volatile __shared__ int before[kSlots];
  __shared__ volatile int after[kSlots];
  int __shared__ type_first[kSlots];
  __shared__ int first[kSlots], grid[2][1 << 7], *pointer, (*row)[kSlots];
  int* __shared__ after_star;
  __shared__ Tiles<int, float> tiles;
  __shared__ union { int ints[kSlots]; float floats[kSlots]; } either;
  // clang-format on
  CHECK(is_shared(before) && is_shared(after) && is_shared(type_first));
  CHECK(is_shared(first) && is_shared(grid[1]));
  CHECK(__isShared(&pointer) && __isShared(&row) && __isShared(&after_star));
  CHECK(is_shared(tiles.a) && is_shared(tiles.b) && is_shared(either.floats));
}

__global__ void static_shared_memory_is_aligned_as_asked() {
  // clang-format off
  __shared__ __align__(64) char a[3];
  __shared__ alignas(128) char b[3], c[5];
  alignas(256) __shared__ char d[3];
  __shared__ char __align__(32) e[3];
  __shared__ char f[3] __attribute__((aligned(64)));
  volatile __shared__ __builtin_align__(32) char g[3];
  // clang-format on
  CHECK(is_aligned(a, 64) && is_aligned(b, 128) && is_aligned(c, 128) && is_aligned(d, 256));
  CHECK(is_aligned(e, 32) && is_aligned(f, 64) && is_aligned(g, 32));
}

extern __shared__ int dynamic[];
extern __shared__ int dynamic[];
extern "C" {
extern __shared__ int linked[];
}
extern "C" __shared__ int linked[];
namespace reopened {
extern __shared__ float dynamic[];
}
namespace reopened {
extern __shared__ float dynamic[];
}

template <class T>
struct SharedMemory {
  __device__ operator T*() {
    extern __shared__ __align__(16) unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

__global__ void every_extern_declaration_names_the_same_memory() {
  // clang-format off
  extern __shared__ int one[], two[];
  extern __shared__ int one[];
  __shared__ extern volatile float swapped[];
  alignas(16) extern __shared__ int rows[][4];
  // clang-format on
  const volatile void* const all[] = {
      two, swapped, rows, linked, reopened::dynamic, dynamic, static_cast<double*>(SharedMemory<double>())};
  for (const volatile void* start : all) CHECK(number_of(start) == number_of(one));
  CHECK(is_shared(one) && is_shared(swapped) && is_aligned(one, 16));
  CHECK(sizeof rows[0] == 16);
}

// An optimizer that sees every use of a variable is tempted to keep it in a register.
__global__ void a_barrier_shows_writes_to_a_scalar_whose_address_is_never_taken() {
  __shared__ unsigned writer;
  for (unsigned turn : {0U, block_size() - 1, 7U}) {
    if (own_rank() == turn) writer = own_rank();
    __syncthreads();
    CHECK(writer == turn);
    __syncthreads();
  }
}

__device__ __noinline__ int swap_through(int* __restrict__ slots) {
  slots[own_rank()] = -1;
  __syncthreads();
  slots[block_size() - 1 - own_rank()] = 5;
  __syncthreads();
  return slots[own_rank()];
}

__global__ void a_barrier_shows_writes_through_a_restricted_pointer() { CHECK(swap_through(dynamic) == 5); }
