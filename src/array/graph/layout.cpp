#include "array/graph/layout.h"

#include "base/error.h"

namespace cupola::array {

std::string to_string(const Dims& shape) { return concat('(', join(shape), shape.size() == 1 ? ",)" : ")"); }

void check_rank(std::string_view operation, size_t rank) {
  if (rank > CUPOLA_MAX_RANK) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, operation, ": a rank of ", rank, " is past the limit of ",
         CUPOLA_MAX_RANK);
  }
}

void check_shape(std::string_view operation, const Dims& shape) {
  check_rank(operation, shape.size());
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0)
      fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": shape ", to_string(shape), " has a negative size");
    // An empty array has strides too, so its other sizes count.
    if (__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count) || count > kMaxCount) {
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, operation, ": shape ", to_string(shape),
           " is past the limit of 2^59 elements");
    }
  }
}

Dims to_shape(std::string_view operation, std::span<const int64_t> sizes) {
  check_rank(operation, sizes.size());
  const Dims shape(sizes);
  check_shape(operation, shape);
  return shape;
}

size_t to_axis(std::string_view operation, int64_t axis, const Dims& shape, size_t rank) {
  const auto end = static_cast<int64_t>(rank);
  if (axis < -end || axis >= end) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, operation, ": axis ", axis, " is out of range for shape ",
         to_string(shape));
  }
  return static_cast<size_t>(axis < 0 ? axis + end : axis);
}

uint32_t to_axis_set(std::string_view operation, const AxisList& axes, const Dims& shape, size_t rank) {
  if (!axes) return (1U << rank) - 1;
  uint32_t set = 0;
  for (const int32_t axis : *axes) {
    const uint32_t bit = 1U << to_axis(operation, axis, shape, rank);
    if ((set & bit) != 0) {
      fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": axis ", axis, " is listed twice for shape ",
           to_string(shape));
    }
    set |= bit;
  }
  return set;
}

std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims shape = a.size() < b.size() ? b : a;
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = shape[shape.size() - shorter.size() + i];
    if (size == 1) size = shorter[i];
    if (size != shorter[i] && shorter[i] != 1) return std::nullopt;
  }
  return shape;
}

Layout Layout::contiguous(const Dims& shape) {
  Layout layout{shape, shape};
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    layout.strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return layout;
}

bool Layout::is_contiguous() const {
  int64_t stride = 1;
  bool in_order = true;
  for (size_t axis = rank(); axis-- > 0;) {
    in_order = in_order && (shape[axis] == 1 || strides[axis] == stride);
    stride *= shape[axis];
  }
  return in_order || stride == 0;
}

bool Layout::repeats_elements() const {
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return count() > 0;
  }
  return false;
}

bool Layout::has_same_elements(const Layout& other) const {
  if (shape != other.shape || offset != other.offset) return false;
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return false;
  }
  return true;
}

std::pair<int64_t, int64_t> Layout::bounds() const {
  std::pair range(offset, offset);
  for (size_t axis = 0; axis < rank(); ++axis) {
    (strides[axis] < 0 ? range.first : range.second) += (shape[axis] - 1) * strides[axis];
  }
  return range;
}

bool are_disjoint(const Layout& first, const Layout& second) {
  const auto [first_low, first_high] = first.bounds();
  const auto [second_low, second_high] = second.bounds();
  if (first_high < second_low || second_high < first_low) return true;
  // Modulo the length of a row, the axes that step by whole rows drop out.
  return std::ranges::any_of(first.strides, [&](int64_t stride) {
    const int64_t row = std::abs(stride);
    if (row < 2) return false;
    const auto within_row = [&](Layout layout) {
      for (int64_t& each : layout.strides) each = each % row == 0 ? 0 : each;
      return layout.bounds();
    };
    const auto [low, high] = within_row(first);
    const auto [other_low, other_high] = within_row(second);
    const int64_t distance = ((other_low - low) % row + row) % row;
    return distance > high - low && row - distance > other_high - other_low;
  });
}

Layout coalesced(const Layout& layout) {
  Layout merged{.offset = layout.offset};
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    const int64_t size = layout.shape[axis];
    const int64_t stride = layout.strides[axis];
    if (size == 1) continue;
    if (merged.rank() > 0 && merged.strides.back() == size * stride) {
      merged.shape.back() *= size;
      merged.strides.back() = stride;
    } else {
      merged.add_axis(size, stride);
    }
  }
  return merged;
}

std::optional<Layout> broadcast(const Layout& layout, const Dims& shape) {
  if (layout.rank() > shape.size()) return std::nullopt;
  Layout wider{shape, Dims::filled(shape.size(), 0), layout.offset};
  const size_t added = shape.size() - layout.rank();
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] == shape[added + axis]) {
      wider.strides[added + axis] = layout.strides[axis];
    } else if (layout.shape[axis] != 1) {
      return std::nullopt;
    }
  }
  return wider;
}

std::optional<Layout> reshaped(const Layout& layout, const Dims& shape) {
  Layout result = Layout::contiguous(shape);
  result.offset = layout.offset;
  if (layout.is_contiguous()) return result;

  // From the back, each new axis takes its size out of one run of evenly spaced elements.
  Layout runs = coalesced(layout);
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (runs.shape.back() % shape[axis] != 0) return std::nullopt;
    result.strides[axis] = runs.strides.back();
    runs.strides.back() *= shape[axis];
    runs.shape.back() /= shape[axis];
    if (runs.shape.back() == 1) runs = without_axis(runs, runs.rank() - 1);
  }
  return result;
}

Layout sliced(Layout layout, size_t axis, int64_t start, int64_t count, int64_t step) {
  if (count > 0) layout.offset += start * layout.strides[axis];
  if (count > 1) layout.strides[axis] *= step;
  layout.shape[axis] = count;
  return layout;
}

Layout without_axis(Layout layout, size_t axis) {
  layout.shape.erase(axis);
  layout.strides.erase(axis);
  return layout;
}

Layout with_new_axis(Layout layout, size_t axis) {
  layout.shape.insert(axis, 1);
  layout.strides.insert(axis, 0);
  return layout;
}

}  // namespace cupola::array
