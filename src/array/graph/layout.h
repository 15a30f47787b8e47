// Shapes and strides: the arithmetic of views. `operation` is the name that an error starts with.
#pragma once

#include <cupola/array_view.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "array/graph/dims.h"

namespace cupola::array {

// As a caller gives them: nothing for all, and negative to count from the end.
using AxisList = std::optional<std::span<const int32_t>>;

// So that a size in bytes never overflows.
constexpr int64_t kMaxCount = int64_t{1} << 59;

// "(3, 4)", "(5,)", "()".
std::string to_string(const Dims& shape);

inline int64_t count_of(const Dims& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

void check_rank(std::string_view operation, size_t rank);
// Fails on a negative size, and on a rank or a count past its limit.
void check_shape(std::string_view operation, const Dims& shape);
Dims to_shape(std::string_view operation, std::span<const int64_t> sizes);

// `shape` is what an error quotes; `rank` differs from its own for an axis that is yet to be added.
size_t to_axis(std::string_view operation, int64_t axis, const Dims& shape, size_t rank);
inline size_t to_axis(std::string_view operation, int64_t axis, const Dims& shape) {
  return to_axis(operation, axis, shape, shape.size());
}
// A bit for each axis. Fails on one that is listed twice.
uint32_t to_axis_set(std::string_view operation, const AxisList& axes, const Dims& shape, size_t rank);

std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b);

// Element (i, j, ...) is at `offset + i * strides[0] + j * strides[1] + ...` of some storage.
struct Layout {
  Dims shape;
  Dims strides;
  int64_t offset = 0;

  static Layout contiguous(const Dims& shape);

  size_t rank() const { return shape.size(); }
  int64_t count() const { return count_of(shape); }
  bool is_contiguous() const;
  // Whether it reaches each of `count` elements once, in order.
  bool is_all_of(int64_t count) const { return offset == 0 && this->count() == count && is_contiguous(); }
  bool repeats_elements() const;
  bool has_same_elements(const Layout& other) const;

  // The lowest and the highest element of a layout that is not empty.
  std::pair<int64_t, int64_t> bounds() const;

  void add_axis(int64_t size, int64_t stride) {
    shape.push_back(size);
    strides.push_back(stride);
  }
};

// With no axis of size 1, and with neighbours merged where one stride serves both.
Layout coalesced(const Layout& layout);

// Whether two layouts that are not empty surely share no element of their storage. It sees that for ranges
// that lie apart, and for different columns of a matrix.
bool are_disjoint(const Layout& first, const Layout& second);

// These two give nothing where no strides can express the shape.
std::optional<Layout> broadcast(const Layout& layout, const Dims& shape);
std::optional<Layout> reshaped(const Layout& layout, const Dims& shape);

// `count` positions of one axis, `step` apart.
Layout sliced(Layout layout, size_t axis, int64_t start, int64_t count, int64_t step = 1);
Layout without_axis(Layout layout, size_t axis);
Layout with_new_axis(Layout layout, size_t axis);

}  // namespace cupola::array
