#include "check.cuh"

#define HAS_LAYOUT(T, size, alignment) static_assert(sizeof(T) == (size) && alignof(T) == (alignment), #T)
// The alignments are those of the programming guide's table.
#define VECTORS_WORK(name, T, a1, a2, a3, a4)                                                            \
  [] {                                                                                                   \
    static_assert(same_type<decltype(name##1 ::x), T>, #name);                                           \
    HAS_LAYOUT(name##1, sizeof(T), a1);                                                                  \
    HAS_LAYOUT(name##2, 2 * sizeof(T), a2);                                                              \
    HAS_LAYOUT(name##3, 3 * sizeof(T), a3);                                                              \
    HAS_LAYOUT(name##4, 4 * sizeof(T), a4);                                                              \
    const name##4 four = make_##name##4(1, 2, 3, 4);                                                     \
    return make_##name##1(1).x == 1 && same_bits(make_##name##2(1, 2), {1, 2}) &&                        \
           same_bits(make_##name##3(1, 2, 3), {1, 2, 3}) && four.x == 1 && four.y == 2 && four.z == 3 && \
           four.w == 4;                                                                                  \
  }()

__global__ void vectors_have_cudas_layout() {
  CHECK(VECTORS_WORK(char, signed char, 1, 2, 1, 4));
  CHECK(VECTORS_WORK(uchar, unsigned char, 1, 2, 1, 4));
  CHECK(VECTORS_WORK(short, short, 2, 4, 2, 8));
  CHECK(VECTORS_WORK(ushort, unsigned short, 2, 4, 2, 8));
  CHECK(VECTORS_WORK(int, int, 4, 8, 4, 16));
  CHECK(VECTORS_WORK(uint, unsigned, 4, 8, 4, 16));
  CHECK(VECTORS_WORK(float, float, 4, 8, 4, 16));
  CHECK(VECTORS_WORK(long, long, 8, 16, 8, 16));
  CHECK(VECTORS_WORK(ulong, unsigned long, 8, 16, 8, 16));
  CHECK(VECTORS_WORK(longlong, long long, 8, 16, 8, 16));
  CHECK(VECTORS_WORK(ulonglong, unsigned long long, 8, 16, 8, 16));
  CHECK(VECTORS_WORK(double, double, 8, 16, 8, 16));
#if __CUDACC_VER_MAJOR__ >= 13
  HAS_LAYOUT(double4_16a, 32, 16);
  HAS_LAYOUT(ulonglong4_32a, 32, 32);
#endif
  const uint3 converted = dim3(5);
  CHECK(converted.x == 5 && converted.y == 1 && converted.z == 1);
}

// One slot for each store: a load with a hint need not see a second one.
template <class T>
__device__ T slots[4];
__device__ __align__(16) const unsigned pattern[4] = {0x80ff7f80, 0x7ff00001, 0x00000001, 0xffc00000};

template <class T>
__device__ __noinline__ bool moves_every_bit() {
  const T* source = reinterpret_cast<const T*>(pattern);
  __stwb(slots<T> + 0, __ldg(source));
  __stcg(slots<T> + 1, __ldca(source));
  __stcs(slots<T> + 2, __ldcs(source));
  __stwt(slots<T> + 3, __ldlu(source));
  __threadfence();
  bool moved = true;
  for (const T& slot : slots<T>)
    moved &= same_bits(__ldcg(&slot), *source) && same_bits(__ldcv(&slot), *source);
  return moved;
}

template <class... Types>
__device__ void check_hints() {
  for (bool moved : {moves_every_bit<Types>()...}) CHECK(moved);
}

__global__ void loads_and_stores_with_hints_move_every_bit() {
  if (!is_first_thread()) return;
  check_hints<char, signed char, short, int, long, long long, float, double>();
  check_hints<unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>();
  check_hints<char2, char4, short2, short4, int2, int4, longlong2, float2, float4, double2>();
  check_hints<uchar2, uchar4, ushort2, ushort4, uint2, uint4, ulonglong2>();
}

__device__ int in_global[2];
__constant__ int in_constant[2];

__device__ __noinline__ unsigned space_of(const void* address) {
  return __isGlobal(address) * 1000 + __isShared(address) * 100 + __isConstant(address) * 10 +
         __isLocal(address);
}

__global__ void a_pointer_is_in_one_address_space() {
  __shared__ int in_shared[2];
  extern __shared__ int in_dynamic[];
  int in_local[2] = {};
  __syncthreads();
  CHECK(space_of(in_global + 1) == 1000);
  CHECK(space_of(in_shared + 1) == 100 && space_of(in_dynamic + 1) == 100);
  CHECK(space_of(in_constant + 1) % 1000 == 10);  // a GPU keeps constants in its global memory
  CHECK(space_of(in_local + 1) == 1);
  CHECK(__cvta_global_to_generic(__cvta_generic_to_global(in_global)) == in_global);
}

struct Shape {
  virtual __device__ int sides() const = 0;
  virtual __device__ ~Shape() {}
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};

__global__ void the_heap_needs_no_header() {
  char* bytes = static_cast<char*>(malloc(8));
  memset(bytes, 1, 8);
  int word = 0;
  memcpy(&word, bytes + 3, sizeof word);
  CHECK(bytes != NULL && word == 0x01010101);
  CHECK(*new (bytes) int(7) == 7);
  free(bytes);

  const Shape* shape = new Square;
  int* zeros = new int[own_rank() + 1]();
  void* aligned = __nv_aligned_device_malloc(8, 256);
  CHECK(shape->sides() == 4 && zeros[own_rank()] == 0 && reinterpret_cast<size_t>(aligned) % 256 == 0);
  delete shape;
  delete[] zeros;
  free(aligned);
}

__global__ void the_basics_of_cpp_need_no_header() {
  int one = 1;
  static_assert(same_type<size_t, decltype(sizeof one)> && same_type<ptrdiff_t, decltype(&one - &one)>, "");
  static_assert(same_type<decltype(std::move(one)), int&&>, "");
  static_assert(same_type<decltype(std::forward<int&>(one)), int&>, "");
  const std::initializer_list<int> list = {one, 2, 3};
  CHECK(list.size() == 3 && list.end()[-1] == 3);
}

__global__ void the_clock_advances() {
  const long long start = clock64();
  while (clock64() == start) __nanosleep(100);
  const clock_t short_start = clock();
  CHECK(clock64() > start && unsigned(clock() - short_start) < 1U << 31);
}

// clang-format off
__noinline__ __device__ int plus_1(int x) { return x + 1; }
__device__ __attribute__((__noinline__)) int plus_2(int x) { return x + 2; }
static __device__ __forceinline__ int plus_4(int x) { return x + 4; }
__host__ __device__ __inline__ int plus_8(int x) { return x + 8; }
__inline_hint__ __device__ int plus_16(int x) { return x + 16; }
// clang-format on

// As written for old GPUs. No back end may take these branches.
#if __CUDA_ARCH__ < 350
template <class T>
__device__ T __ldg(const T* address) {
  return *address;
}
#endif
#if __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* address, double value) {
  return __nv_atomic_fetch_add(address, value, __NV_ATOMIC_RELAXED);
}
#endif

#define UNROLLED 4

__global__ void __maxnreg__(64) hints_change_no_result() {
  CHECK(plus_1(plus_2(plus_4(plus_8(plus_16(0))))) == 31);
  __builtin_assume(__isGlobal(in_global));
  float sum = *static_cast<int*>(__builtin_assume_aligned(in_global, 4));
#pragma unroll UNROLLED
  for (unsigned i = 0; i < own_rank(); ++i) sum += 1;
  asm volatile("" ::: "memory");
  asm volatile("" : "+f"(sum));
  CHECK(__builtin_expect(sum == own_rank(), 1));

  __shared__ double total;
  total = 0;
  __syncthreads();
  atomicAdd(&total, 1);
  __syncthreads();
  CHECK(total == block_size());
}
