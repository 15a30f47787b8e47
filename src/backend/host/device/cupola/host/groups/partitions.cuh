// The ways to split a group.
#pragma once

#include <cupola/host/groups/lanes.cuh>

namespace cooperative_groups {

class coalesced_group : public lane_group {
 public:
  explicit coalesced_group(const lane_group& lanes) : lane_group(lanes) {}
};

inline coalesced_group coalesced_threads(unsigned site) {
  return coalesced_group({cupola_host::converge(site), 0, 1});
}
#define coalesced_threads() coalesced_threads(__COUNTER__)

template <unsigned _Size, class _Parent = void>
class thread_block_tile : public thread_block_tile<_Size> {
 public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _Size>
class thread_block_tile<_Size, void> : public lane_group {
  static_assert(_Size != 0 && (_Size & (_Size - 1)) == 0, "a tile's size must be a power of two");

 public:
  explicit thread_block_tile(const lane_group& lanes) : lane_group(lanes) {}

  static unsigned thread_rank() { return cupola_host::thread_rank() % _Size; }
  static constexpr unsigned num_threads() { return _Size; }
  static constexpr unsigned size() { return _Size; }

  template <class _Item>
  _Item shfl_xor(_Item item, unsigned bits) const {
    return from_rank(item, thread_rank() ^ bits);
  }
};

template <unsigned _Size, class _Parent>
thread_block_tile<_Size, _Parent> tiled_partition(const _Parent& parent) {
  if (_Size > warpSize) CUPOLA_REFUSED("a tile of more than 32 threads");
  return thread_block_tile<_Size, _Parent>(lane_group::tile_of(parent, _Size));
}

inline thread_block_tile<1> this_thread() { return thread_block_tile<1>({1U << cupola_host::lane(), 0, 1}); }

inline thread_group tiled_partition(const thread_group& parent, unsigned members) {
  if (members == 0 || members > warpSize || (members & (members - 1)) != 0) {
    cupola_host::trap("the size given to tiled_partition must be 1, 2, 4, 8, 16 or 32");
  }
  return lane_group::tile_of(parent, members);
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned members) {
  return coalesced_group(lane_group::tile_of(parent, members));
}

// The groups are ranked by their first members.
template <class _Label>
coalesced_group labeled_partition(const lane_group& parent, _Label label) {
  const unsigned lanes = cupola_host::match_any(parent.lane_mask(), cupola_host::to_word(label));
  const unsigned first = lanes & -lanes;
  const unsigned firsts = __ballot_sync(parent.lane_mask(), first == 1U << cupola_host::lane());
  return coalesced_group(
      lane_group(lanes, __builtin_popcount(firsts & (first - 1)), __builtin_popcount(firsts)));
}

inline coalesced_group binary_partition(const lane_group& parent, bool predicate) {
  const unsigned lanes = cupola_host::match_any(parent.lane_mask(), predicate);
  const bool is_split = lanes != parent.lane_mask();
  return coalesced_group(lane_group(lanes, is_split && predicate, is_split ? 2 : 1));
}

// Scratch memory that older GPUs need for large tiles.
template <unsigned _MaxThreads = 1024>
struct block_tile_memory {};

template <unsigned _MaxThreads>
thread_block this_thread_block(block_tile_memory<_MaxThreads>&) {
  return this_thread_block();
}

}  // namespace cooperative_groups
