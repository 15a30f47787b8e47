#include "array/graph/reductions.h"

#include "array/graph/creation.h"
#include "array/graph/joining.h"
#include "array/graph/views.h"
#include "base/error.h"

namespace cupola::array {
namespace {

constexpr auto kNames =
    std::to_array<std::string_view>({"", "sum", "prod", "min", "max", "mean", "var", "std", "all", "any",
                                     "argmin", "argmax", "count_nonzero"});

void require_order(std::string_view operation, const Operand& operand) {
  if (operand.type().is_complex())
    fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": cannot take ", describe(operand),
         ": complex numbers have no order");
}

// The axes of one reduction.
class Axes {
 public:
  Axes(std::string_view operation, const Dims& shape, const AxisList& axes)
      : operation_(operation),
        shape_(shape),
        set_(to_axis_set(operation, axes, shape, shape.size())),
        keepdims_(shape) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (has(axis)) {
        length_ *= std::exchange(keepdims_[axis], 1);
      } else {
        kept_.push_back(shape[axis]);
      }
    }
  }

  const Dims& result_shape(bool keepdims) const { return keepdims ? keepdims_ : kept_; }
  double length() const { return static_cast<double>(length_); }

  // The result has the kept axes only.
  Operand combine(Combiner combiner, Operand operand) const {
    const bool finds_position = combiner == Combiner::argmin || combiner == Combiner::argmax;
    if (finds_position || combiner == Combiner::min || combiner == Combiner::max)
      require_order(operation_, operand);
    const Type type = finds_position ? Type(CUPOLA_I64) : operand.type();
    if (length_ == 0) {
      if (combiner == Combiner::sum || combiner == Combiner::prod)
        return filled(type, combiner == Combiner::sum ? 0 : 1);
      fail(CUPOLA_ERROR_INVALID_VALUE, operation_, ": shape ", to_string(shape_),
           " has no elements along the axes to reduce");
    }
    if (length_ == 1) return finds_position ? filled(type, 0) : reshape(std::move(operand), kept_);

    Layout reduced_last{.offset = operand.layout.offset};
    for (const bool reduced : {false, true}) {
      for (size_t axis = 0; axis < shape_.size(); ++axis) {
        if (has(axis) == reduced) reduced_last.add_axis(shape_[axis], operand.layout.strides[axis]);
      }
    }
    operand.layout = std::move(reduced_last);
    return make_node(ops::Reduce{combiner}, type, kept_, {&operand, 1});
  }

  Operand filled(Type type, int64_t value) const { return full(operation_, type, kept_, Number(value)); }

 private:
  bool has(size_t axis) const { return (set_ >> axis & 1) != 0; }

  std::string_view operation_;
  Dims shape_;
  uint32_t set_;
  Dims keepdims_;
  Dims kept_;
  int64_t length_ = 1;
};

Type chosen_type(std::string_view operation, cupola_type wanted, Type otherwise) {
  if (wanted == CUPOLA_TYPE_NONE) return otherwise;
  const Type type = element_type(operation, wanted);
  if (!has_arithmetic(type))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": ", type.name(), " can only be stored and cast");
  return type;
}

Type sum_type(std::string_view operation, Type input, cupola_type wanted) {
  return chosen_type(
      operation, wanted,
      is_inexact(input) ? input : Type(input.kind() == CUPOLA_KIND_UNSIGNED ? CUPOLA_U64 : CUPOLA_I64));
}

// The 16-bit floats are combined as f32, and rounded once.
Operand widen(const Operand& operand, Type type) { return cast(cast(operand, type), widened(type)); }

Operand average(const Axes& axes, Operand operand, double correction = 0) {
  return apply(CUPOLA_OP_DIVIDE, axes.combine(Combiner::sum, std::move(operand)),
               Number(std::max(axes.length() - correction, 0.0)));
}

Operand statistic(cupola_reduction reduction, const Axes& axes, const Operand& operand,
                  const ReduceOptions& options) {
  const std::string_view name = kNames.at(static_cast<size_t>(reduction));
  const Type type =
      chosen_type(name, options.type, is_inexact(operand.type()) ? operand.type() : Type(CUPOLA_F64));
  if (!is_inexact(type))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, name, ": the result must be a float, not ", type.name());

  const Operand values = widen(operand, type);
  Operand result = average(axes, values);
  if (reduction != CUPOLA_REDUCE_MEAN) {
    Operand deviations =
        apply(CUPOLA_OP_SUBTRACT, values, reshape(std::move(result), axes.result_shape(true)));
    result = average(axes, squared_size(std::move(deviations)), options.correction);
  }
  return cast(reduction == CUPOLA_REDUCE_STD ? apply(CUPOLA_OP_SQRT, std::move(result)) : std::move(result),
              reduction == CUPOLA_REDUCE_MEAN ? type : type.part());
}

Operand reduce_kept(cupola_reduction reduction, const Axes& axes, const Operand& operand,
                    const ReduceOptions& options) {
  const std::string_view name = kNames.at(static_cast<size_t>(reduction));
  const auto in_type = [&](Combiner combiner, Type type) {
    return cast(axes.combine(combiner, widen(operand, type)), type);
  };
  switch (reduction) {
    case CUPOLA_REDUCE_SUM: return in_type(Combiner::sum, sum_type(name, operand.type(), options.type));
    case CUPOLA_REDUCE_PROD: return in_type(Combiner::prod, sum_type(name, operand.type(), options.type));
    case CUPOLA_REDUCE_MEAN:
    case CUPOLA_REDUCE_VAR:
    case CUPOLA_REDUCE_STD: return statistic(reduction, axes, operand, options);
    default: break;
  }
  if (options.type != CUPOLA_TYPE_NONE)
    fail(CUPOLA_ERROR_INVALID_VALUE, name, ": the result's type cannot be chosen");
  switch (reduction) {
    case CUPOLA_REDUCE_MIN: return in_type(Combiner::min, operand.type());
    case CUPOLA_REDUCE_MAX: return in_type(Combiner::max, operand.type());
    case CUPOLA_REDUCE_ALL: return in_type(Combiner::prod, Type(CUPOLA_BOOL));
    case CUPOLA_REDUCE_COUNT_NONZERO:
      return axes.combine(Combiner::sum, cast(cast(operand, Type(CUPOLA_BOOL)), Type(CUPOLA_I64)));
    case CUPOLA_REDUCE_ANY: return in_type(Combiner::sum, Type(CUPOLA_BOOL));
    default:
      return axes.combine(reduction == CUPOLA_REDUCE_ARGMIN ? Combiner::argmin : Combiner::argmax,
                          widen(operand, operand.type()));
  }
}

Dims followed_by(Dims shape, std::initializer_list<int64_t> sizes) {
  shape.append(sizes);
  return shape;
}

// Both have a rank of 2 or more, and their batches broadcast to `batch`.
Operand multiply_matrices(const Operand& lhs, const Operand& rhs, const Dims& batch, Type type) {
  const int64_t rows = lhs.shape().end()[-2];
  const int64_t depth = lhs.shape().back();
  const int64_t columns = rhs.shape().back();
  const Dims shape = followed_by(batch, {rows, columns});
  check_shape("matmul", shape);
  if (depth == 0 || count_of(shape) == 0) return constant(type, 0, shape);

  // Many vectors times one matrix are one product of two matrices, which reads that matrix far less often.
  const int64_t vectors = count_of(batch);
  if (vectors > 1 && rows == 1 && columns > 1 && rhs.layout.count() == depth * columns) {
    return reshape(
        multiply_matrices(reshape(lhs, {vectors, depth}), reshape(rhs, {depth, columns}), {}, type), shape);
  }
  if (vectors > 1 && columns == 1 && rows > 1 && lhs.layout.count() == rows * depth) {
    Operand matrix = reshape(lhs, {rows, depth});
    matrix.layout = matrix_transpose(matrix.layout);
    return reshape(multiply_matrices(reshape(rhs, {vectors, depth}), matrix, {}, type), shape);
  }

  // A product with a vector reads each element once, and so is best done as a fused sum.
  if (rows == 1 || columns == 1) {
    const Dims terms = followed_by(batch, {rows * columns, depth});
    check_shape("matmul", terms);
    const Operand left = widen(lhs, type);
    Operand right = widen(rhs, type);
    std::swap(right.layout.shape.end()[-2], right.layout.shape.back());
    std::swap(right.layout.strides.end()[-2], right.layout.strides.back());
    const Axes last("matmul", terms, std::array{-1});
    return reshape(cast(last.combine(Combiner::sum, apply(CUPOLA_OP_MULTIPLY, left, std::move(right))), type),
                   shape);
  }

  // The copies cost nothing unless the planner chooses to store them.
  std::array factors = {copy_as(lhs, type), copy_as(rhs, type)};
  factors[0].layout = *broadcast(factors[0].layout, followed_by(batch, {rows, depth}));
  factors[1].layout = *broadcast(factors[1].layout, followed_by(batch, {depth, columns}));
  for (const Operand& factor : factors) check_shape("matmul", factor.shape());
  return make_node(ops::Matmul{}, type, shape, factors);
}

}  // namespace

Operand reduce(cupola_reduction reduction, const Operand& operand, const ReduceOptions& options) {
  if (reduction < 1 || reduction >= std::ssize(kNames))
    fail(CUPOLA_ERROR_INVALID_VALUE, reduction, " is not a CUPOLA_REDUCE_ constant");
  const std::string_view name = kNames.at(static_cast<size_t>(reduction));
  if (reduction != CUPOLA_REDUCE_COUNT_NONZERO) require_arithmetic(name, operand);
  const Axes axes(name, operand.shape(), options.axes);
  return reshape(reduce_kept(reduction, axes, operand, options), axes.result_shape(options.keepdims));
}

Operand accumulate(cupola_reduction reduction, const Operand& operand, const ScanOptions& options) {
  constexpr std::array kCombiners = {Combiner::sum, Combiner::prod, Combiner::min, Combiner::max};
  if (reduction < CUPOLA_REDUCE_SUM || reduction > CUPOLA_REDUCE_MAX)
    fail(CUPOLA_ERROR_INVALID_VALUE, "accumulate: takes a sum, prod, min or max, but got ", reduction);
  const std::string name = concat("cumulative_", kNames.at(static_cast<size_t>(reduction)));
  require_arithmetic(name, operand);
  const size_t along = to_axis(name, options.axis, operand.shape());
  const bool is_extreme = reduction >= CUPOLA_REDUCE_MIN;
  if (is_extreme && (options.type != CUPOLA_TYPE_NONE || options.include_initial))
    fail(CUPOLA_ERROR_INVALID_VALUE, name,
         ": it has no initial value, and the result's type cannot be chosen");
  if (is_extreme) require_order(name, operand);
  const Type type = is_extreme ? operand.type() : sum_type(name, operand.type(), options.type);

  Operand result = widen(operand, type);
  if (operand.shape()[along] > 1) {
    const ops::Scan scan{kCombiners.at(static_cast<size_t>(reduction - CUPOLA_REDUCE_SUM)), along};
    result = make_node(scan, widened(type), operand.shape(), {&result, 1});
  }
  result = cast(std::move(result), type);
  if (!options.include_initial) return result;
  Dims shape = operand.shape();
  shape[along] = 1;
  const Number initial = int64_t{reduction == CUPOLA_REDUCE_PROD ? 1 : 0};
  return concat_parts(name, std::array{full(name, type, shape, initial), std::move(result)}, options.axis);
}

Operand diff(const Operand& operand, int32_t axis) {
  require_arithmetic("diff", operand);
  const size_t along = to_axis("diff", axis, operand.shape());
  const int64_t count = std::max<int64_t>(operand.shape()[along] - 1, 0);
  return apply(is_bool(operand.type()) ? CUPOLA_OP_NOT_EQUAL : CUPOLA_OP_SUBTRACT,
               operand.viewed(sliced(operand.layout, along, 1, count)),
               operand.viewed(sliced(operand.layout, along, 0, count)));
}

Operand matmul(const Operand& lhs, const Operand& rhs) {
  require_arithmetic("matmul", lhs);
  require_arithmetic("matmul", rhs);
  const auto refuse = [&](std::string_view why) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "matmul: shapes ", to_string(lhs.shape()), " and ",
         to_string(rhs.shape()), ' ', why);
  };
  if (lhs.shape().empty() || rhs.shape().empty()) refuse("must each have an axis");
  const bool is_row = lhs.layout.rank() == 1;
  const bool is_column = rhs.layout.rank() == 1;
  const Operand left = is_row ? lhs.viewed(with_new_axis(lhs.layout, 0)) : lhs;
  const Operand right = is_column ? rhs.viewed(with_new_axis(rhs.layout, 1)) : rhs;
  if (left.shape().back() != right.shape().end()[-2]) refuse("differ in the axis that is summed over");
  const auto batch = broadcast_shapes(Dims(left.shape().first(left.layout.rank() - 2)),
                                      Dims(right.shape().first(right.layout.rank() - 2)));
  if (!batch) refuse("have batches that do not broadcast");

  Dims shape = *batch;
  if (!is_row) shape.push_back(left.shape().end()[-2]);
  if (!is_column) shape.push_back(right.shape().back());
  return reshape(multiply_matrices(left, right, *batch, common_type("matmul", lhs.type(), rhs.type())),
                 shape);
}

Operand vecdot(const Operand& lhs, const Operand& rhs, int32_t axis) {
  const auto with_axis_last = [&](const Operand& operand) {
    require_arithmetic("vecdot", operand);
    to_axis("vecdot", axis, operand.shape());
    return moveaxis(operand.layout, {&axis, 1}, std::array{-1});
  };
  const Layout left = with_axis_last(lhs);
  const Layout right = with_axis_last(rhs);
  if (left.shape.back() != right.shape.back() || !broadcast_shapes(left.shape, right.shape)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "vecdot: shapes ", to_string(lhs.shape()), " and ",
         to_string(rhs.shape()), " differ along axis ", axis, ", or do not broadcast");
  }
  check_rank("vecdot", std::max(left.rank(), right.rank()) + 1);
  Operand products = matmul(conjugate(lhs.viewed(with_new_axis(left, left.rank() - 1))),
                            rhs.viewed(with_new_axis(right, right.rank())));
  const Dims shape(products.shape().first(products.layout.rank() - 2));
  return reshape(std::move(products), shape);
}

}  // namespace cupola::array
