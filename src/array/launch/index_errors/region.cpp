#include "array/launch/index_errors/region.h"

#include <boost/container_hash/hash.hpp>

#include "runtime/buffer.h"

namespace cupola::array {

Region Region::of(const Node& node, const Layout& layout) {
  if (layout.count() == 0) return {};
  const auto [lowest, highest] = layout.bounds();
  const uint64_t start = node.address - node.buffer->address();
  const uint64_t size = node.type.size();
  Region region{start + static_cast<uint64_t>(lowest) * size,
                start + static_cast<uint64_t>(highest + 1) * size};
  const Layout plain = coalesced(layout);
  if (plain.rank() == 0 || (plain.rank() == 1 && std::abs(plain.strides[0]) == 1)) return region;
  region.gaps = size;
  boost::hash_range(region.gaps, plain.shape.begin(), plain.shape.end());
  boost::hash_range(region.gaps, plain.strides.begin(), plain.strides.end());
  region.gaps |= 1;
  return region;
}

void Region::add(const Region& other) {
  if (other.empty()) return;
  if (empty()) {
    *this = other;
  } else if (begin != other.begin || end != other.end || gaps != other.gaps) {
    *this = {std::min(begin, other.begin), std::max(end, other.end)};
  }
}

void Region::remove(const Region& other) {
  if (other.gaps != 0) {
    if (begin == other.begin && end == other.end && gaps == other.gaps) *this = {};
  } else if (overlaps(other) && other.begin <= begin) {
    *this = {other.end, end};
  } else if (overlaps(other) && other.end >= end) {
    *this = {begin, other.begin};
  }
}

}  // namespace cupola::array
