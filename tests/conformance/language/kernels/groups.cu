#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.cuh"

namespace cg = cooperative_groups;

// The reduction that works on any group.
__device__ unsigned sum_of_ranks(cg::thread_group group, unsigned* slots) {
  slots[group.thread_rank()] = group.thread_rank();
  group.sync();
  unsigned sum = 0;
  for (unsigned i = 0; i < group.size(); ++i) sum += slots[i];
  cg::sync(group);
  return sum;
}

__global__ void a_block_and_its_dynamic_tiles_are_groups() {
  __shared__ unsigned slots[1024];
  const cg::thread_block block = cg::this_thread_block();
  CHECK(block.thread_rank() == own_rank() && block.num_threads() == block_size());
  CHECK(block.group_index().x == blockIdx.x && block.thread_index().y == threadIdx.y);
  CHECK(block.dim_threads().y == blockDim.y && cg::group_size(block) == block_size());
  CHECK(sum_of_ranks(block, slots) == block_size() * (block_size() - 1) / 2);

  const cg::thread_group sixteen = cg::tiled_partition(block, 16), four = cg::tiled_partition(sixteen, 4);
  CHECK(sixteen.thread_rank() == own_rank() % 16 && four.thread_rank() == own_rank() % 4);
  CHECK(sum_of_ranks(sixteen, slots + own_rank() / 16 * 16) == 120);
  CHECK(sum_of_ranks(four, slots + own_rank() / 4 * 4) == 6);
  CHECK(cg::this_thread().size() == 1);
}

struct Triple {
  unsigned a, b, c;
};

// Member r of `group` is the thread whose rank in the block is `first + r * step`.
template <class Group>
__device__ __noinline__ void check_collectives(const Group& group, unsigned first, unsigned step,
                                               unsigned size) {
  const unsigned own = own_rank(), rank = (own - first) / step, last = first + (size - 1) * step;
  const unsigned everyone = ~0U >> (32 - size), odd = everyone & 0xaaaaaaaa;
  CHECK(group.size() == size && group.thread_rank() == rank);
  CHECK(group.shfl(own, size - 1) == last);
  CHECK(group.shfl_down(own, 1) == (own == last ? own : own + step));
  CHECK(group.shfl_up(own, 1) == (own == first ? own : own - step));
  CHECK(same_bits(group.shfl(Triple{own, 2 * own, ~own}, 0), {first, 2 * first, ~first}));

  int all_match = 0;
  CHECK(group.ballot(rank % 2) == odd);
  CHECK(group.any(own == last) && !group.any(0) && group.all(1) && !group.all(own != last));
  CHECK(group.match_any(rank % 2) == (rank % 2 ? odd : everyone ^ odd));
  CHECK(group.match_all(7, all_match) == everyone && all_match);

  const auto sum_below = [=](unsigned end) { return end * first + step * end * (end - 1) / 2; };
  CHECK(cg::reduce(group, own, cg::plus<unsigned>()) == sum_below(size));
  CHECK(cg::reduce(group, 0.5 * own, cg::greater<double>()) == 0.5 * last);
  CHECK(cg::reduce(group, own, cg::less<unsigned>()) == first);
  CHECK(cg::reduce(group, 1U << rank, cg::bit_or<unsigned>()) == everyone);
  CHECK(cg::reduce(group, ~(1U << rank), cg::bit_and<unsigned>()) == ~everyone);
  CHECK(cg::reduce(group, 1U, cg::bit_xor<unsigned>()) == size % 2);
  const auto add = [](Triple x, Triple y) { return Triple{x.a + y.a, x.b + y.b, x.c + y.c}; };
  CHECK(same_bits(cg::reduce(group, Triple{1, 2, own}, add), {size, 2 * size, sum_below(size)}));
  CHECK(cg::inclusive_scan(group, own) == sum_below(rank + 1));
  CHECK(cg::exclusive_scan(group, own) == sum_below(rank));
  CHECK(cg::inclusive_scan(group, own, cg::less<unsigned>()) == first);
  CHECK(cg::invoke_one_broadcast(group, [](unsigned x) { return x + 1; }, 4) == 5);
}

template <unsigned Members>
__device__ void check_tile(cg::thread_block_tile<Members> tile, unsigned parent_size) {
  static_assert(tile.size() == Members, "");
  check_collectives(tile, own_rank() / Members * Members, 1, Members);
  CHECK(tile.shfl_xor(own_rank(), Members - 1) == (own_rank() ^ (Members - 1)));
  CHECK(tile.meta_group_rank() == own_rank() % parent_size / Members);
  CHECK(tile.meta_group_size() == parent_size / Members);
}

__global__ void static_tiles_work_together() {
  const auto block = cg::this_thread_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  check_tile(warp, block_size());
  check_tile<8>(cg::tiled_partition<8>(block), block_size());
  check_tile<4>(cg::tiled_partition<4>(warp), 32);
  check_tile<1>(cg::tiled_partition<1>(block), block_size());
}

__global__ void coalesced_groups_work_together() {
  const unsigned lane = own_rank() % 32, start = own_rank() - lane;
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());

  const cg::coalesced_group half = cg::binary_partition(warp, lane % 2);
  check_collectives(half, start + lane % 2, 2, 16);
  CHECK(half.meta_group_size() == 2 && half.meta_group_rank() == lane % 2);
  check_collectives(cg::tiled_partition(half, 4), start + lane / 8 * 8 + lane % 2, 2, 4);

  const cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
  check_collectives(third, start + lane % 3, 3, lane % 3 == 2 ? 10 : 11);
  CHECK(third.meta_group_size() == 3 && third.meta_group_rank() == lane % 3);

  if (lane % 2 == 0) return;
  half.sync();
  check_collectives(cg::coalesced_threads(), start + 1, 2, 16);
}

__device__ int squares[5] = {0, 1, 4, 9, 16};

__global__ void a_copy_is_whole_after_the_wait() {
  __shared__ int copy[8], calls;
  const auto block = cg::this_thread_block();
  cg::invoke_one(block, [&] { calls = 0; });
  cg::memcpy_async(block, copy, squares, sizeof squares);
  cg::memcpy_async(block, copy + 5, 3, squares, 5);
  cg::wait(block);
  CHECK(copy[own_rank() % 8] == squares[own_rank() % 8 % 5]);

  cg::invoke_one(block, [&] { atomicAdd(&calls, 1); });
  block.barrier_wait(block.barrier_arrive());
  CHECK(calls == 1);
}

__global__ void a_grid_barrier_waits_for_every_block() {
  static __device__ unsigned slots[4096];
  const cg::grid_group grid = cg::this_grid();
  const unsigned rank = blockIdx.x * block_size() + own_rank(), size = gridDim.x * block_size();
  CHECK(grid.is_valid() && grid.thread_rank() == rank && grid.size() == size);
  CHECK(grid.block_rank() == blockIdx.x && grid.num_blocks() == gridDim.x);
  for (unsigned round = 1; round <= 3; ++round) {
    slots[rank] = round * rank;
    grid.sync();
    CHECK(slots[size - 1 - rank] == round * (size - 1 - rank));
    cg::sync(grid);
  }
}
