// Each member copies its share at once, so to wait for a copy is to wait for the members.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _Group, class _Item>
void memcpy_async(const _Group& group, _Item* destination, const _Item* source, size_t bytes) {
  const size_t start = bytes * group.thread_rank() / group.size();
  const size_t end = bytes * (group.thread_rank() + 1) / group.size();
  memcpy((char*)destination + start, (const char*)source + start, end - start);
}

template <class _Group, class _Item>
void memcpy_async(const _Group& group, _Item* destination, size_t capacity, const _Item* source,
                  size_t items) {
  memcpy_async(group, destination, source, (items < capacity ? items : capacity) * sizeof(_Item));
}

template <class _Group>
void wait(const _Group& group) {
  group.sync();
}

template <unsigned _Stages, class _Group>
void wait_prior(const _Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
