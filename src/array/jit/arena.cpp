#include "array/jit/arena.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "backend/device.h"
#include "base/checked.h"

namespace cupola::array {
namespace {

// A best-fit allocator over an arena that grows at its end.
class Gaps {
 public:
  size_t take(size_t size) {
    auto best = by_size_.lower_bound({size, 0});
    size_t offset = end_;
    if (best != by_size_.end()) {
      const auto [room, start] = *best;
      remove(start);
      if (room > size) add(start + size, room - size);
      return start;
    }
    if (!by_offset_.empty() && by_offset_.rbegin()->first + by_offset_.rbegin()->second == end_)
      remove(offset = by_offset_.rbegin()->first);
    end_ = offset + size;
    return offset;
  }

  void give_back(size_t offset, size_t size) {
    if (by_offset_.contains(offset + size)) size += remove(offset + size);
    if (auto before = by_offset_.lower_bound(offset); before != by_offset_.begin()) {
      --before;
      if (before->first + before->second == offset) size += remove(offset = before->first);
    }
    add(offset, size);
  }

  size_t end() const { return end_; }

 private:
  void add(size_t offset, size_t size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }
  size_t remove(size_t offset) {
    const size_t size = by_offset_.extract(offset).mapped();
    by_size_.erase({size, offset});
    return size;
  }

  std::map<size_t, size_t> by_offset_;
  std::set<std::pair<size_t, size_t>> by_size_;
  size_t end_ = 0;
};

size_t padded_size(const Temporary& temporary) {
  return align_up(std::max<size_t>(temporary.size, 1), backend::kAllocationAlignment);
}

}  // namespace

size_t pack_into_arena(std::span<Temporary> temporaries) {
  std::vector<Temporary*> by_start;
  for (Temporary& temporary : temporaries) by_start.push_back(&temporary);
  std::vector<Temporary*> by_end = by_start;
  std::ranges::stable_sort(by_start, {}, &Temporary::first_step);
  std::ranges::stable_sort(by_end, {}, &Temporary::last_step);
  Gaps gaps;
  for (auto ended = by_end.begin(); Temporary * next : by_start) {
    for (; (*ended)->last_step < next->first_step; ++ended)
      gaps.give_back((*ended)->offset, padded_size(**ended));
    next->offset = gaps.take(padded_size(*next));
  }
  return gaps.end();
}

}  // namespace cupola::array
