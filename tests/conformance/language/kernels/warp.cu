#include "check.cuh"

__device__ unsigned lane() { return own_rank() % 32; }
__device__ bool has(unsigned lanes, unsigned one) { return lanes >> one & 1; }

// The last warp of a block may be short.
__device__ unsigned existing_lanes() {
  const unsigned left = block_size() - own_rank() / 32 * 32;
  return left >= 32 ? ~0U : (1U << left) - 1;
}

template <class Predicate>
__device__ unsigned lanes_where(unsigned lanes, Predicate holds) {
  unsigned found = 0;
  for (unsigned i = 0; i < 32; ++i) found |= has(lanes, i) && holds(i) ? 1U << i : 0;
  return found;
}

// Each mask splits the warp in two, and both parts work at once.
__device__ unsigned splits[] = {0xffffffff, 0x0000ffff, 0x55555555, 0x80000001, 0x00000010, 0x3c0f71e2};
__device__ unsigned own_part(unsigned split) {
  return (has(split, lane()) ? split : ~split) & existing_lanes();
}

// Differs between lanes and warps, in both halves of 64 bits and in sign.
template <class T>
__device__ T value_of(unsigned one) {
  return T(static_cast<long long>((own_rank() / 32 * 32 + one + 1) * 0x9e3779b97f4a7c15ULL));
}

// What comes from a lane outside the mask is undefined.
template <class T>
__device__ bool came_from(T value, unsigned mask, unsigned source) {
  return !has(mask, source) || value == value_of<T>(source);
}

template <class T>
__device__ __noinline__ void check_shuffles(unsigned mask, int width, unsigned k) {
  const unsigned self = lane(), first = self / width * width, end = first + width;
  const T own = value_of<T>(self);
  CHECK(came_from(__shfl_sync(mask, own, self + k, width), mask, first + (self + k) % width));
  CHECK(came_from(__shfl_sync(mask, own, -1, width), mask, end - 1));
  CHECK(came_from(__shfl_up_sync(mask, own, k, width), mask, self >= first + k ? self - k : self));
  CHECK(came_from(__shfl_down_sync(mask, own, k, width), mask, self + k < end ? self + k : self));
  CHECK(came_from(__shfl_xor_sync(mask, own, k, width), mask, (self ^ k) < end ? self ^ k : self));
}

template <class T>
__device__ __noinline__ void check_matches(unsigned mask) {
  const auto label = [](unsigned one) { return value_of<T>(one % 3); };
  const unsigned alike = lanes_where(mask, [&](unsigned one) { return label(one) == label(lane()); });
  int all_match = -1;
  CHECK(__match_any_sync(mask, label(lane())) == alike);
  CHECK(__match_all_sync(mask, label(lane()), &all_match) == (alike == mask ? mask : 0));
  CHECK(all_match == (alike == mask));
  CHECK(__match_all_sync(mask, label(0), &all_match) == mask && all_match == 1);
}

template <class T>
__device__ void check_moves(unsigned mask) {
  for (int width = 1; width <= 32; width *= 2) {
    for (unsigned k : {0, 1, 5, 16, 31}) check_shuffles<T>(mask, width, k);
  }
  check_matches<T>(mask);
}

__global__ void shuffles_and_matches_move_each_type_under_any_mask() {
  for (unsigned split : splits) {
    const unsigned mask = own_part(split);
    check_moves<int>(mask);
    check_moves<unsigned>(mask);
    check_moves<long>(mask);
    check_moves<unsigned long>(mask);
    check_moves<long long>(mask);
    check_moves<unsigned long long>(mask);
    check_moves<float>(mask);
    check_moves<double>(mask);
  }
}

__global__ void a_shuffle_promotes_a_short_and_reads_five_bits_of_its_operand() {
  static_assert(same_type<decltype(__shfl_sync(0, short{}, 0)), int>, "");
  CHECK(__shfl_sync(~0U, short(-lane()), 34) == -2);
  CHECK(__shfl_up_sync(~0U, lane(), 33) == (lane() == 0 ? 0 : lane() - 1));
  CHECK(__shfl_down_sync(~0U, lane(), 32) == lane());
}

__global__ void a_match_compares_bits() {
  const unsigned even = existing_lanes() & 0x55555555, odd = existing_lanes() & ~even;
  CHECK(__match_any_sync(~0U, lane() % 2 ? -0.0f : 0.0f) == (lane() % 2 ? odd : even));
  CHECK(__match_any_sync(~0U, 1ULL << 40 << lane() % 2) == (lane() % 2 ? odd : even));
}

__global__ void votes_count_the_lanes_in_the_mask() {
  for (unsigned split : splits) {
    const unsigned mask = own_part(split);
    for (unsigned voters : {0U, ~0U, 0x10U, 0x55555555U, 0xfffffffeU}) {
      const int vote = has(voters, lane()) ? -2 : 0;
      const unsigned ayes = voters & mask;
      CHECK(__ballot_sync(mask, vote) == ayes);
      CHECK(__any_sync(mask, vote) == (ayes != 0));
      CHECK(__all_sync(mask, vote) == (ayes == mask));
      CHECK(__uni_sync(mask, vote) == (ayes == 0 || ayes == mask));
    }
  }
}

#define FOLDED(T, combined)                          \
  [&] {                                              \
    T a = value_of<T>(lane());                       \
    for (unsigned i = 0; i < 32; ++i) {              \
      const T b = value_of<T>(i);                    \
      if (has(mask, i) && i != lane()) a = combined; \
    }                                                \
    return a;                                        \
  }()

__global__ void reductions_fold_the_lanes_in_the_mask() {
  for (unsigned split : splits) {
    const unsigned mask = own_part(split), own = value_of<unsigned>(lane());
    CHECK(__reduce_add_sync(mask, int(own)) == FOLDED(int, 0LL + a + b));
    CHECK(__reduce_min_sync(mask, int(own)) == FOLDED(int, b < a ? b : a));
    CHECK(__reduce_max_sync(mask, int(own)) == FOLDED(int, b > a ? b : a));
    CHECK(__reduce_add_sync(mask, own) == FOLDED(unsigned, a + b));
    CHECK(__reduce_min_sync(mask, own) == FOLDED(unsigned, b < a ? b : a));
    CHECK(__reduce_max_sync(mask, own) == FOLDED(unsigned, b > a ? b : a));
    CHECK(__reduce_and_sync(mask, own) == FOLDED(unsigned, (a & b)));
    CHECK(__reduce_or_sync(mask, own) == FOLDED(unsigned, a | b));
    CHECK(__reduce_xor_sync(mask, own) == FOLDED(unsigned, a ^ b));
  }
}

__global__ void a_full_mask_waits_for_no_lane_that_is_missing_or_has_returned() {
  if (lane() % 3 == 1) return;
  __syncwarp();
  CHECK(__ballot_sync(~0U, 1) == lanes_where(existing_lanes(), [](unsigned one) { return one % 3 != 1; }));
  CHECK(__all_sync(~0U, 1));
}

__global__ void syncwarp_orders_shared_memory() {
  __shared__ unsigned slots[1024];
  const unsigned mask = own_part(0x55555555);
  slots[own_rank()] = own_rank();
  __syncwarp(mask);
  if (has(mask, lane() ^ 2)) CHECK(slots[own_rank() ^ 2] == (own_rank() ^ 2));
}

__global__ void the_active_mask_holds_the_lanes_that_took_a_branch() {
  CHECK(__activemask() == existing_lanes());
  if (lane() % 2 == 0) {
    __syncwarp(own_part(0x55555555));
    CHECK(__activemask() == own_part(0x55555555));
  }
}

__global__ void block_barriers_count_the_threads_that_have_not_returned() {
  const int size = block_size(), rank = own_rank();
  CHECK(__syncthreads_count(rank % 3 == 0 ? 7 : 0) == (size + 2) / 3);
  CHECK(__syncthreads_and(2));
  CHECK(!__syncthreads_and(rank != size - 1));
  CHECK(__syncthreads_or(rank == size - 1));
  CHECK(!__syncthreads_or(0));

  __shared__ int slots[40];
  if (rank >= 40) return;
  slots[rank] = rank;
  __syncthreads();
  CHECK(slots[39 - rank] == 39 - rank);
  CHECK(__syncthreads_count(1) == 40);
}
