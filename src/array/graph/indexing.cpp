#include "array/graph/indexing.h"

#include "array/graph/creation.h"
#include "base/error.h"

namespace cupola::array {
namespace {

Dims common_index_shape(std::string_view operation, std::span<const Operand> indices) {
  Dims shape;
  for (const Operand& index : indices) {
    if (!is_integer(index.type())) {
      fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": indices must be integers, but got ", describe(index));
    }
    const auto wider = broadcast_shapes(shape, index.shape());
    if (!wider) {
      fail(CUPOLA_ERROR_OUT_OF_RANGE, operation, ": index shapes ", to_string(shape), " and ",
           to_string(index.shape()), " do not broadcast");
    }
    shape = *wider;
  }
  return shape;
}

Operand rolled(const Operand& operand, size_t axis, int64_t shift) {
  const int64_t size = operand.shape()[axis];
  if (operand.layout.count() == 0) return operand;
  // An index below zero counts from the end, which is the wrap that is wanted.
  const Operand sources = apply(CUPOLA_OP_SUBTRACT, positions({size}), Number((shift % size + size) % size));
  return Selection("roll", operand, static_cast<int64_t>(axis), {&sources, 1}).unchecked().gather();
}

}  // namespace

Selection::Selection(std::string_view operation, const Operand& array, int64_t first_axis,
                     std::span<const Operand> indices)
    : base_(array.viewed({.offset = array.layout.offset})),
      first_axis_(to_axis(operation, first_axis, array.shape())),
      index_shape_(common_index_shape(operation, indices)) {
  const Layout& layout = array.layout;
  const size_t end_axis = first_axis_ + indices.size();
  if (indices.empty() || end_axis > layout.rank()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, operation, ": shape ", to_string(layout.shape), " cannot take ",
         cupola::count_of(indices.size(), "index list"), " from axis ", first_axis_);
  }
  check_rank(operation, layout.rank() - indices.size() + index_shape_.size());
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (axis == first_axis_) {
      for (const int64_t size : index_shape_) base_.layout.add_axis(size, 0);
    }
    if (axis < first_axis_ || axis >= end_axis) {
      base_.layout.add_axis(layout.shape[axis], layout.strides[axis]);
      continue;
    }
    if (layout.shape[axis] == 0 && count_of(index_shape_) > 0) {
      fail(CUPOLA_ERROR_OUT_OF_RANGE, operation, ": every index is out of range for axis ", axis,
           " of shape ", to_string(layout.shape));
    }
    axes_.push_back({layout.shape[axis], layout.strides[axis], static_cast<int64_t>(axis)});
  }
  check_shape(operation, shape());

  for (const Operand& index : indices) {
    // The planner may store this copy, where the indices overlap what is written.
    Operand& placed = indices_.emplace_back(copy_as(index, index.type()));
    placed.layout = *broadcast(placed.layout, index_shape_);
    for (size_t axis = end_axis; axis < layout.rank(); ++axis) placed.layout.add_axis(1, 0);
    placed.layout = *broadcast(placed.layout, shape());
  }
}

Dims Selection::picked_shape() const {
  Dims sizes;
  for (const IndexedAxis& axis : axes_) sizes.push_back(axis.size);
  return sizes;
}

Selection& Selection::unchecked() {
  for (IndexedAxis& axis : axes_) axis.label = IndexedAxis::kUnchecked;
  return *this;
}

Operand Selection::gather() const { return make(ops::Gather{axes_}, {base_}); }

Operand Selection::scatter(Operand value, Combiner combiner) const {
  return make(ops::Write{axes_, combiner}, {base_, std::move(value)});
}

Operand Selection::make(Operation operation, std::vector<Operand> operands) const {
  operands.insert(operands.end(), indices_.begin(), indices_.end());
  return make_node(std::move(operation), base_.type(), shape(), operands);
}

LastOfEach::LastOfEach(const Operand& places, std::span<const Operand> indices) {
  Selection selection("put", places, 0, indices);
  selection.unchecked();
  const Operand order = cast(positions(selection.shape()), places.type());
  clear = selection.scatter(constant(places.type(), 0, selection.shape()));
  mark = selection.scatter(order, Combiner::max);
  // An index that is out of range reads a place that may never have been set.
  winners = apply(CUPOLA_OP_MINIMUM, selection.gather(), Number(order.layout.count() - 1));
}

Operand flat_positions(const Dims& shape, std::span<const Operand> indices) {
  const Type i64(CUPOLA_I64);
  Operand position = constant(i64, 0);
  Operand is_inside = constant(Type(CUPOLA_BOOL), 1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = shape[axis];
    const Operand index = cast(indices[axis], i64);
    // A u64 that has become negative was far too large.
    const int64_t lowest = indices[axis].type().id() == CUPOLA_U64 ? 0 : -size;
    is_inside = apply(CUPOLA_OP_LOGICAL_AND, std::move(is_inside),
                      apply(CUPOLA_OP_LOGICAL_AND, apply(CUPOLA_OP_GREATER_EQUAL, index, Number(lowest)),
                            apply(CUPOLA_OP_LESS, index, Number(size))));
    position = apply(CUPOLA_OP_ADD, apply(CUPOLA_OP_MULTIPLY, std::move(position), Number(size)),
                     apply(CUPOLA_OP_REMAINDER, index, Number(size)));
  }
  return apply(CUPOLA_OP_WHERE, std::move(is_inside), std::move(position), Number(int64_t{-1}));
}

Operand from_winners(const Selection& selection, const Operand& value, const Operand& winners) {
  Dims merged(value.shape().first(selection.first_axis()));
  merged.push_back(count_of(selection.index_shape()));
  merged.append(value.shape().from(selection.first_axis() + selection.index_shape().size()));
  const auto axis = static_cast<int64_t>(selection.first_axis());
  return Selection("put", reshape(value, merged), axis, {&winners, 1}).unchecked().gather();
}

Operand take_along_axis(const Operand& operand, const Operand& indices, int32_t axis) {
  constexpr std::string_view kName = "take_along_axis";
  const size_t rank = operand.layout.rank();
  if (indices.layout.rank() != rank) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, kName, ": shapes ", to_string(operand.shape()), " and ",
         to_string(indices.shape()), " differ in rank");
  }
  const size_t along = to_axis(kName, axis, operand.shape());
  std::vector<Operand> lists;
  for (size_t other = 0; other < rank; ++other) {
    Dims line = Dims::filled(rank, 1);
    line[other] = operand.shape()[other];
    lists.push_back(other == along ? indices : positions(line));
  }
  return Selection(kName, operand, 0, lists).gather();
}

Operand triangle(const Operand& operand, int64_t diagonal, bool keeps_lower) {
  const Dims& shape = operand.shape();
  const int64_t rows = shape[to_axis(keeps_lower ? "tril" : "triu", -2, shape)];
  Operand diagonals = apply(CUPOLA_OP_SUBTRACT, positions({shape.back()}), positions({rows, 1}));
  Operand is_kept = apply(keeps_lower ? CUPOLA_OP_LESS_EQUAL : CUPOLA_OP_GREATER_EQUAL, std::move(diagonals),
                          Number(diagonal));
  return apply(CUPOLA_OP_WHERE, std::move(is_kept), operand, constant(operand.type(), 0));
}

Operand roll(const Operand& operand, std::span<const int64_t> shifts, const AxisList& axes) {
  if (!axes) {
    if (shifts.size() != 1)
      fail(CUPOLA_ERROR_INVALID_VALUE, "roll: with no axes, it takes one shift, but got ", shifts.size());
    return reshape(rolled(reshape(operand, {operand.layout.count()}), 0, shifts[0]), operand.shape());
  }
  // Shifts along one axis add up.
  Dims totals = Dims::filled(operand.layout.rank(), 0);
  uint32_t moved = 0;
  for (size_t i = 0; i < shifts.size(); ++i) {
    const size_t axis = to_axis("roll", (*axes)[i], operand.shape());
    const int64_t size = std::max<int64_t>(operand.shape()[axis], 1);
    totals[axis] = (totals[axis] + shifts[i] % size) % size;
    moved |= 1U << axis;
  }
  Operand result = operand;
  for (size_t axis = 0; axis < totals.size(); ++axis) {
    if ((moved >> axis & 1) != 0) result = rolled(result, axis, totals[axis]);
  }
  return result;
}

}  // namespace cupola::array
