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

// clang-format off
struct __attribute__((unavailable("thread block clusters cannot run on the host"))) cluster_group {};
__attribute__((unavailable("thread block clusters cannot run on the host"))) thread_block this_cluster();
// clang-format on

}  // namespace cooperative_groups
