#include "check.cuh"

using ull = unsigned long long;

template <class T>
__device__ T cell;

// Cut to each type, these give its limits, its sign bit, and numbers that differ in one half only.
constexpr int kEdgeCount = 11;
__device__ long long edges[kEdgeCount] = {0,
                                          1,
                                          -1,
                                          2,
                                          77,
                                          0x8000,
                                          0x7fffffff,
                                          0x80000000,
                                          0x100000001,
                                          0x7fffffffffffffff,
                                          -0x7fffffffffffffff - 1};

// True if `apply` returns what was there and leaves `expect(old, value)`, in global and in shared memory.
template <class T, class Apply, class Expect>
__device__ __noinline__ bool holds_at_edges(Apply apply, Expect expect) {
  __shared__ T shared;
  bool holds = true;
  for (int i = 0; i < 2 * kEdgeCount * kEdgeCount; ++i) {
    T* address = i % 2 == 0 ? &cell<T> : &shared;
    const T old = edges[i / 2 % kEdgeCount], value = edges[i / 2 / kEdgeCount];
    *address = old;
    holds &= apply(address, value) == old;
    holds &= *static_cast<volatile T*>(address) == T(expect(old, value));
  }
  return holds;
}

#define HOLDS(call, next) holds_at_edges<T>([](T* p, T v) { return call; }, [](T old, T v) { return next; })
#define IN_EACH_SCOPE(name, arguments, next) \
  HOLDS(name arguments, next) && HOLDS(name##_block arguments, next) && HOLDS(name##_system arguments, next)
#define RELAXED __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE

template <class T>
__device__ void check_order_and_bits() {
  CHECK(IN_EACH_SCOPE(atomicMin, (p, v), old < v ? old : v));
  CHECK(IN_EACH_SCOPE(atomicMax, (p, v), old < v ? v : old));
  CHECK(IN_EACH_SCOPE(atomicAnd, (p, v), (old & v)));
  CHECK(IN_EACH_SCOPE(atomicOr, (p, v), old | v));
  CHECK(IN_EACH_SCOPE(atomicXor, (p, v), old ^ v));
}

template <class T>
__device__ void check_integer() {
  check_order_and_bits<T>();
  CHECK(IN_EACH_SCOPE(atomicAdd, (p, v), ull(old) + v));
  CHECK(IN_EACH_SCOPE(atomicExch, (p, v), v));
  CHECK(IN_EACH_SCOPE(atomicCAS, (p, v, 5), old == v ? 5 : old));
}

__global__ void each_atomic_returns_the_old_value_and_leaves_the_new() {
  if (!is_first_thread()) return;
  check_integer<int>();
  check_integer<unsigned>();
  check_integer<ull>();
  check_order_and_bits<long long>();
  {
    using T = int;
    CHECK(IN_EACH_SCOPE(atomicSub, (p, v), ull(old) - v));
  }
  {
    using T = unsigned;
    CHECK(IN_EACH_SCOPE(atomicSub, (p, v), old - v));
    CHECK(IN_EACH_SCOPE(atomicInc, (p, v), old < v ? old + 1 : 0));
    CHECK(IN_EACH_SCOPE(atomicDec, (p, v), old != 0 && old <= v ? old - 1 : v));
  }
  {
    using T = unsigned short;
    CHECK(HOLDS(atomicCAS(p, v, 5), old == v ? 5 : old));
  }
  {
    using T = float;
    CHECK(IN_EACH_SCOPE(atomicAdd, (p, v), old + v));
    CHECK(IN_EACH_SCOPE(atomicExch, (p, v), v));
  }
  using T = double;
  CHECK(IN_EACH_SCOPE(atomicAdd, (p, v), old + v));
}

__global__ void ordered_atomics_return_the_old_value_and_leave_the_new() {
  if (!is_first_thread()) return;
  using T = ull;
  CHECK(HOLDS(__nv_atomic_fetch_add(p, v, RELAXED), old + v));
  CHECK(HOLDS(__nv_atomic_fetch_sub(p, v, RELAXED), old - v));
  CHECK(HOLDS(__nv_atomic_fetch_and(p, v, RELAXED), (old & v)));
  CHECK(HOLDS(__nv_atomic_fetch_or(p, v, RELAXED), old | v));
  CHECK(HOLDS(__nv_atomic_fetch_xor(p, v, RELAXED), old ^ v));
  CHECK(HOLDS(__nv_atomic_fetch_min(p, v, RELAXED), old < v ? old : v));
  CHECK(HOLDS(__nv_atomic_fetch_max(p, v, RELAXED), old < v ? v : old));
  CHECK(HOLDS(__nv_atomic_exchange_n(p, v, RELAXED), v));
  CHECK(HOLDS((__nv_atomic_compare_exchange_n(p, &v, 5, false, __NV_ATOMIC_RELAXED, RELAXED), v),
              old == v ? 5 : old));

  int* address = &cell<int>;
  int seven = 7, seen = 0;
  __nv_atomic_store_n(address, 3, RELAXED);
  __nv_atomic_add(address, 2, RELAXED);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_SYSTEM);
  CHECK(__nv_atomic_load_n(address, RELAXED) == 5);
  CHECK(!__nv_atomic_compare_exchange(address, &seen, &seven, false, __NV_ATOMIC_RELAXED, RELAXED) &&
        seen == 5);
  CHECK(__nv_atomic_compare_exchange(address, &seen, &seven, false, __NV_ATOMIC_RELAXED, RELAXED));
  __nv_atomic_load(address, &seen, RELAXED);
  CHECK(seen == 7);
}

__global__ void an_operand_converts_to_the_type_in_memory() {
  if (!is_first_thread()) return;
  cell<float> = 0;
  atomicAdd(&cell<float>, 1);
  atomicAdd_block(&cell<float>, 0.5);
  CHECK(atomicExch(&cell<float>, 0) == 1.5f);
  cell<ull> = 0;
  atomicMax(&cell<ull>, -1);
  CHECK(atomicAdd(&cell<ull>, 0) == ~0ULL);
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
struct alignas(16) Pair {
  ull low, high;
};
__device__ Pair pair;
__device__ float4 quad;
#endif

__global__ void wide_atomics_change_every_part() {
  if (!is_first_thread()) return;
  bool holds = true;
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  pair = {1, 2};
  holds &= same_bits(atomicCAS(&pair, Pair{1, 3}, Pair{7, 7}), Pair{1, 2});
  holds &= same_bits(atomicCAS(&pair, Pair{1, 2}, Pair{3, 4}), Pair{1, 2});
  holds &= same_bits(atomicExch(&pair, Pair{5, 6}), Pair{3, 4}) && same_bits(pair, Pair{5, 6});
  quad = {1, 2, 3, 4};
  holds &= same_bits(atomicAdd(&quad, float4{10, 20, 30, 40}), float4{1, 2, 3, 4});
  holds &= same_bits(atomicAdd(reinterpret_cast<float2*>(&quad), float2{1, 1}), float2{11, 22});
  holds &= same_bits(quad, float4{12, 23, 33, 44});
#endif
  CHECK(holds);
}

__global__ void no_update_is_lost_between_blocks() {
  static __device__ unsigned finished, count, lock;
  static __device__ volatile unsigned guarded;
  static __device__ float sum;
  for (int i = 0; i < 1000; ++i) {
    atomicAdd(&count, 1);
    atomicAdd(&sum, 1);
  }
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  guarded = guarded + 1;
  __threadfence_system();
  atomicExch(&lock, 0);

  const unsigned threads = gridDim.x * block_size();
  if (atomicInc(&finished, threads - 1) != threads - 1) return;
  CHECK(atomicExch(&count, 0) == 1000 * threads);
  CHECK(atomicExch(&sum, 0) == 1000 * threads);
  CHECK(guarded == threads);
  guarded = 0;
}

// Each warp waits for the one after it, which on the host has not started yet.
template <class Read>
__device__ void hand_down(Read read) {
  __shared__ int turn;
  const int warp = own_rank() / 32, last = (block_size() - 1) / 32;
  if (own_rank() == 0) turn = last;
  __syncthreads();
  if (own_rank() % 32 == 0) {
    while (read(&turn) != warp) {
    }
    atomicSub(&turn, 1);
  }
  CHECK(__syncthreads_or(read(&turn) == -1));
  __syncthreads();
}

__global__ void a_spin_lets_other_warps_run() {
  hand_down([](int* turn) { return atomicAdd(turn, 0); });
  hand_down([](int* turn) { return atomicOr(turn, 0); });
  hand_down([](int* turn) { return atomicCAS(turn, 99, 0); });
  hand_down([](volatile int* turn) { return __threadfence_block(), +*turn; });
  hand_down([](volatile int* turn) { return __nanosleep(20), +*turn; });
}
