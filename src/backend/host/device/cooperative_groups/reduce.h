#pragma once

#include <cooperative_groups.h>

#include <cupola/host/groups/operators.cuh>

namespace cooperative_groups {

// Folds the upper half onto the lower again and again, so that a sum of floats rounds as a GPU's tile does.
template <class _Item, class _Combine>
auto reduce(const lane_group& group, _Item item, _Combine&& combine) {
  auto items = group.gather(item);
  for (unsigned distance = warpSize / 2; distance != 0; distance /= 2) {
    for (unsigned i = 0; i < distance && i + distance < items.members; ++i) {
      items[i] = combine(items[i], items[i + distance]);
    }
  }
  return items[0];
}

template <class _Item, class _Combine>
void reduce_store_async(const lane_group& group, _Item* destination, cupola_host::Converted<_Item> item,
                        _Combine&& combine) {
  const _Item total = reduce(group, item, combine);
  if (group.thread_rank() == 0) *destination = total;
}

}  // namespace cooperative_groups
