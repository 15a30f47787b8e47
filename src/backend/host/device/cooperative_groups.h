// These files may come after a source's own macros, so their template parameters have reserved names.
#pragma once

#include <cupola/host/groups/blocks.cuh>
#include <cupola/host/groups/lanes.cuh>
#include <cupola/host/groups/partitions.cuh>

namespace cooperative_groups {

template <class _Group>
void sync(const _Group& group) {
  group.sync();
}
template <class _Group>
auto thread_rank(const _Group& group) {
  return group.thread_rank();
}
template <class _Group>
auto group_size(const _Group& group) {
  return group.num_threads();
}

template <class _Group, class _Function, class... _Args>
void invoke_one(const _Group& group, _Function&& function, _Args&&... args) {
  if (group.thread_rank() == 0) function(static_cast<_Args&&>(args)...);
}

template <class _Group, class _Function, class... _Args>
auto invoke_one_broadcast(const _Group& group, _Function&& function, _Args&&... args) {
  const auto call = [&] { return function(static_cast<_Args&&>(args)...); };
  return group.shfl(group.thread_rank() == 0 ? call() : decltype(call()){}, 0);
}

// Enough to compile a kernel that uses one, which is then refused.
struct cluster_group : split_barrier_group {
  cluster_group() : split_barrier_group(Scope::kBlock, 0, 0) { cupola_host::clusters(); }

  static unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static unsigned query_shared_rank(const void*) { return block_rank(); }
  static dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static dim3 thread_index() { return block_index(); }
  static dim3 dim_blocks() { return __clusterDim(); }
  static dim3 dim_threads() { return dim_blocks(); }
  template <class _Item>
  static _Item* map_shared_rank(_Item* address, int) {
    return __cluster_map_shared_rank<_Item*>(address);
  }
};
inline cluster_group this_cluster() { return {}; }

}  // namespace cooperative_groups
