#pragma once

#include "array/graph/node.h"

namespace cupola::array {

// Some bytes of a buffer, counted from its start. It may stand for more than were meant, but never for fewer.
struct Region {
  // The elements that `layout` views of `node`, which is in memory.
  static Region of(const Node& node, const Layout& layout);
  static Region of(const Node& node) { return of(node, Layout::contiguous({node.count()})); }
  static Region whole() { return {.end = UINT64_MAX}; }

  bool empty() const { return begin >= end; }
  bool overlaps(const Region& other) const { return std::max(begin, other.begin) < std::min(end, other.end); }

  void add(const Region& other);
  // Takes out what `other` surely covers, unless that would leave a hole.
  void remove(const Region& other);

  uint64_t begin = 0;
  uint64_t end = 0;
  // 0 if it is all the bytes between those two. Otherwise a hash of where the gaps are.
  uint64_t gaps = 0;
};

}  // namespace cupola::array
