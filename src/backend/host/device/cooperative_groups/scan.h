#pragma once

#include <cooperative_groups.h>

#include <cupola/host/groups/operators.cuh>

namespace cooperative_groups {

template <class _Item, class _Combine = plus<_Item>>
_Item inclusive_scan(const lane_group& group, _Item item, _Combine&& combine = {}) {
  auto items = group.gather(item);
  for (unsigned i = 1; i <= group.thread_rank() && i < items.members; ++i) {
    items[0] = combine(items[0], items[i]);
  }
  return items[0];
}

// The first member gets zero, whatever the operator.
template <class _Item, class _Combine = plus<_Item>>
_Item exclusive_scan(const lane_group& group, _Item item, _Combine&& combine = {}) {
  const _Item before = group.shfl_up(inclusive_scan(group, item, combine), 1);
  return group.thread_rank() == 0 ? _Item{} : before;
}

}  // namespace cooperative_groups
