// Reading and writing through index lists.
#pragma once

#include "array/graph/elementwise.h"

namespace cupola::array {

// The elements of an array that index lists pick along neighbouring axes.
class Selection {
 public:
  Selection(std::string_view operation, const Operand& array, int64_t first_axis,
            std::span<const Operand> indices);

  const Dims& shape() const { return base_.shape(); }
  // The indices' common shape, and the sizes of the axes that they pick along.
  const Dims& index_shape() const { return index_shape_; }
  Dims picked_shape() const;
  size_t first_axis() const { return first_axis_; }

  // For indices that are in range, or that something else checks.
  Selection& unchecked();

  Operand gather() const;
  // A `write` node. `value` has the selection's shape and the array's type.
  Operand scatter(Operand value, Combiner combiner = Combiner::none) const;

 private:
  Operand make(Operation operation, std::vector<Operand> operands) const;

  Operand base_;  // what every index 0 would pick
  size_t first_axis_;
  Dims index_shape_;
  std::vector<Operand> indices_;
  std::vector<IndexedAxis> axes_;
};

// The position in `places`, which is scratch memory of the picked shape, of the last index that names each
// element. Two writes set `places` up, in this order, and `winners` then reads it.
struct LastOfEach {
  LastOfEach(const Operand& places, std::span<const Operand> indices);

  Operand clear, mark, winners;
};

// The row-major position in `shape` of the element that the indices name, as i64, or -1 if one is out of
// range.
Operand flat_positions(const Dims& shape, std::span<const Operand> indices);

// `value`, of a selection's shape, with each index's own elements replaced by those of its winner.
Operand from_winners(const Selection& selection, const Operand& value, const Operand& winners);

// For each position along the other axes, the elements at its own `indices` along `axis`.
Operand take_along_axis(const Operand& operand, const Operand& indices, int32_t axis);

// Each matrix with zeros above `diagonal`, if it `keeps_lower`, and else below it.
Operand triangle(const Operand& operand, int64_t diagonal, bool keeps_lower);

Operand roll(const Operand& operand, std::span<const int64_t> shifts, const AxisList& axes);

}  // namespace cupola::array
