// Statistics that are more than one reduction.
#include <cmath>

#include "array/functions/scatter.h"

namespace cupola::array {
namespace {

// The index of each value's bin, or the count of the bins for one outside them.
Operand bins_of(Invocation& invocation, const Operand& values, const Operand& edges, bool are_even) {
  const int64_t count = edges.layout.count() - 1;
  const Operand low = slice_at(edges, 0, 0);
  const Operand high = slice_at(edges, 0, count);
  Operand bins;
  if (are_even && count < INT32_MAX && is_float(edges.type()) && edges.type() == widened(edges.type())) {
    // Rounding may miss by one, which the edges themselves settle.
    bins = element(CUPOLA_OP_CLIP, as(CUPOLA_I32, (values - low) * (count / (high - low))), 0, count - 1);
    bins = bins - (values < picked(edges, 0, bins)) + (values >= picked(slice(edges, 0, 1, count), 0, bins));
  } else {
    bins = searchsorted(invocation, edges, values, true) - 1;
  }
  return where((values >= low) & (values <= high), least(bins, count - 1), count);
}

Operand tally_bins(Invocation& invocation, std::string_view operation, const Operand& bins,
                   const std::optional<Operand>& weights, const Dims& shape, int64_t count) {
  if (!weights) {
    // Shared memory adds 32 bits at once, and 64 only by trying again. For few elements that matters less
    // than a launch.
    constexpr int64_t kMany = 1 << 16;
    const bool is_narrow = bins.layout.count() >= kMany && bins.layout.count() <= INT32_MAX;
    return as(CUPOLA_I64,
              sums_in_bins(invocation, bins,
                           filled(Type(is_narrow ? CUPOLA_I32 : CUPOLA_I64), bins.shape(), 1), count));
  }
  require_arithmetic(operation, *weights);
  if (weights->shape() != shape)
    fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": weights of shape ", to_string(weights->shape()),
         " do not suit shape ", to_string(shape));
  return sums_in_bins(invocation, bins, flat(*weights), count);
}

}  // namespace

Operand nan_reduce(Invocation& invocation, const Operand& array, cupola_reduction reduction,
                   const AxisList& axes, bool keepdims, double correction) {
  const bool finds_position = reduction == CUPOLA_REDUCE_ARGMIN || reduction == CUPOLA_REDUCE_ARGMAX;
  if (!finds_position && (reduction < CUPOLA_REDUCE_SUM || reduction > CUPOLA_REDUCE_STD)) {
    fail(CUPOLA_ERROR_INVALID_VALUE,
         "nan_reduce: the reduction must be sum, prod, min, max, mean, var, std, argmin or argmax");
  }
  const ReduceOptions options{axes, keepdims, CUPOLA_TYPE_NONE, correction};
  if (!is_inexact(array.type())) return reduce(reduction, array, options);
  const Operand is_missing = is_nan(array);
  if (reduction == CUPOLA_REDUCE_SUM || reduction == CUPOLA_REDUCE_PROD)
    return reduce(reduction, where(is_missing, reduction == CUPOLA_REDUCE_SUM ? 0 : 1, array), options);
  if (reduction < CUPOLA_REDUCE_MEAN || reduction > CUPOLA_REDUCE_STD) {
    const bool is_least = reduction == CUPOLA_REDUCE_MIN || reduction == CUPOLA_REDUCE_ARGMIN;
    const Operand present = where(is_missing, is_least ? HUGE_VAL : -HUGE_VAL, array);
    const Operand has_none = reduce(CUPOLA_REDUCE_ALL, is_missing, options);
    if (reduction < CUPOLA_REDUCE_MEAN)
      return where(has_none, std::nan(""), reduce(reduction, present, options));
    if (invocation.fetch("nanargmin or nanargmax", reduce(CUPOLA_REDUCE_COUNT_NONZERO, has_none, {}))[0] > 0)
      fail(CUPOLA_ERROR_INVALID_VALUE, is_least ? "nanargmin" : "nanargmax", ": a line has nothing but NaN");
    return reduce(reduction, present, options);
  }
  const Operand values = cast(array, widened(array.type()));
  const auto average = [&](const Operand& terms, bool keeps_axes, double less) {
    const Operand count =
        cast(reduce(CUPOLA_REDUCE_COUNT_NONZERO, !is_missing, {axes, keeps_axes}), values.type().part()) -
        less;
    return reduce(CUPOLA_REDUCE_SUM, where(is_missing, 0, terms), {axes, keeps_axes}) /
           where(count > 0, count, std::nan(""));
  };
  if (reduction == CUPOLA_REDUCE_MEAN) return cast(average(values, keepdims, 0), array.type());
  const Operand variance = average(squared_size(values - average(values, true, 0)), keepdims, correction);
  return cast(reduction == CUPOLA_REDUCE_STD ? element(CUPOLA_OP_SQRT, variance) : variance,
              array.type().part());
}

Operand quantile(Invocation& invocation, const Operand& array, const Operand& fractions, const AxisList& axes,
                 bool keepdims, std::string_view method, bool skip_nan) {
  enum : uint8_t { kLinear, kMidpoint, kLower, kHigher, kNearest };
  const size_t how =
      choose("quantile", "method", method, {"linear", "midpoint", "lower", "higher", "nearest"});
  require_real("quantile", array);
  require_real("quantile", fractions);
  const uint32_t reduced = to_axis_set("quantile", axes, array.shape(), array.layout.rank());
  Layout reduced_last{.offset = array.layout.offset};
  Dims shape = fractions.shape();
  int64_t length = 1;
  int64_t lines = 1;
  for (const bool is_reduced : {false, true}) {
    for (size_t axis = 0; axis < array.layout.rank(); ++axis) {
      const bool has_axis = (reduced >> axis & 1) != 0;
      if (!is_reduced && (keepdims || !has_axis))
        shape = extended(shape.from(0), {has_axis ? 1 : array.shape()[axis]});
      if (has_axis != is_reduced) continue;
      reduced_last.add_axis(array.shape()[axis], array.layout.strides[axis]);
      (is_reduced ? length : lines) *= array.shape()[axis];
    }
  }
  const Type type = how <= kMidpoint || length == 0 ? as_inexact(array).type() : array.type();
  if (length == 0) return filled(type, shape, std::nan(""));

  const Operand sorted = sort(invocation, reshape(array.viewed(reduced_last), {lines, length}), 1, false);
  const Operand last = skip_nan
                           ? greatest(along(CUPOLA_REDUCE_COUNT_NONZERO, !is_nan(sorted), 1, true) - 1, 0)
                           : filled(Type(CUPOLA_I64), {lines, 1}, length - 1);
  const Operand wanted = flat(as(CUPOLA_F64, fractions));
  const Operand place = element(CUPOLA_OP_CLIP, wanted, 0, 1) * last;
  const auto value_at = [&](cupola_op rounding) {
    return picked_in_rows(sorted, as(CUPOLA_I64, element(rounding, place)));
  };
  Operand result = value_at(how == kHigher    ? CUPOLA_OP_CEIL
                            : how == kNearest ? CUPOLA_OP_ROUND
                                              : CUPOLA_OP_FLOOR);
  if (how <= kMidpoint) {
    const Operand low = as(CUPOLA_F64, result);
    const Operand high = as(CUPOLA_F64, value_at(CUPOLA_OP_CEIL));
    const Operand part = place - element(CUPOLA_OP_FLOOR, place);
    // From the nearer end, so that the result rises with the fraction.
    const Operand between =
        how == kMidpoint ? low / 2 + high / 2
                         : where(part < 0.5, low + (high - low) * part, high - (high - low) * (1 - part));
    result = cast(where(equal(low, high), low, between), type);
  }
  if (is_float(type))
    result =
        where((wanted >= 0) & (wanted <= 1) & !is_nan(picked_in_rows(sorted, last)), result, std::nan(""));
  return reshape(transposed(result), shape);
}

Operand cov(const Operand& array, double correction, const std::optional<Operand>& frequencies,
            const std::optional<Operand>& weights) {
  require_rank("cov", array, 2);
  require_arithmetic("cov", array);
  const Operand values = as_inexact(array);
  const int64_t count = array.shape()[1];
  if (!frequencies && !weights) {
    const Operand centred = values - along(CUPOLA_REDUCE_MEAN, values, 1, true);
    return matmul(centred, adjoint(centred)) * (1 / std::max(static_cast<double>(count) - correction, 0.0));
  }
  const auto or_ones = [&](const std::optional<Operand>& given) {
    if (given && given->shape() != Dims{count})
      fail(CUPOLA_ERROR_INVALID_VALUE, "cov: weights of shape ", to_string(given->shape()), " do not suit ",
           count, " observations");
    return given ? converted("cov", *given, values.type().part()) : filled(values.type().part(), {count}, 1);
  };
  const Operand each = or_ones(frequencies) * or_ones(weights);
  const Operand total = along(CUPOLA_REDUCE_SUM, each, 0);
  const Operand centred = values - along(CUPOLA_REDUCE_SUM, values * each, 1, true) / total;
  return matmul(centred, adjoint(centred * each)) /
         greatest(total - correction * along(CUPOLA_REDUCE_SUM, each * or_ones(weights), 0) / total, 0);
}

Operand bincount(Invocation& invocation, const Operand& array, const std::optional<Operand>& weights,
                 int64_t min_length) {
  require_rank("bincount", array, 1);
  if (is_inexact(array.type()) && array.layout.count() > 0)
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "bincount: it counts integers, but got ", describe(array));
  const Operand bins = as(CUPOLA_I64, array);
  int64_t count = min_length;
  if (array.layout.count() > 0) {
    // As an unsigned number, a negative one is larger than any other.
    const int64_t highest =
        invocation.fetch("bincount", as(CUPOLA_I64, along(CUPOLA_REDUCE_MAX, as(CUPOLA_U64, bins), 0)))[0];
    if (highest < 0) fail(CUPOLA_ERROR_INVALID_VALUE, "bincount: it cannot count ", highest);
    if (count >= 0) count = std::max(count, std::min(highest, kMaxCount) + 1);
  }
  check_shape("bincount", {count});
  return tally_bins(invocation, "bincount", bins, weights, array.shape(), count);
}

Operand histogram(Invocation& invocation, const Operand& array, const Operand& edges,
                  const std::optional<Operand>& weights, bool are_even) {
  require_real("histogram", array);
  require_real("histogram", edges);
  require_rank("histogram", edges, 1);
  if (edges.layout.count() < 2) fail(CUPOLA_ERROR_INVALID_VALUE, "histogram: it needs at least two edges");
  const Type type = common_type("histogram", array.type(), edges.type());
  return tally_bins(invocation, "histogram",
                    bins_of(invocation, flat(cast(array, type)), cast(edges, type), are_even), weights,
                    array.shape(), edges.layout.count() - 1);
}

}  // namespace cupola::array
