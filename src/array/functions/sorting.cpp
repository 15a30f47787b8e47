// Sorting, and what is done by sorting.
#include <bit>
#include <cmath>

#include "array/functions/selection.h"
#include "array/graph/indexing.h"
#include "base/process.h"

namespace cupola::array {
namespace {

// An array's lines along one axis, as the rows of a matrix.
struct Lines {
  Lines(std::string_view operation, const Operand& array, int32_t along) : axis(along) {
    require_arithmetic(operation, array);
    to_axis(operation, axis, array.shape());
    const Operand last = moved(array, axis, -1);
    others = Dims(last.shape().first(last.layout.rank() - 1));
    rows = reshape(last, {count_of(others), last.shape().back()});
  }

  Operand restored(const Operand& matrix) const {
    return moved(reshape(matrix, extended(others.from(0), {matrix.shape()[1]})), -1, axis);
  }

  int32_t axis;
  Dims others;
  Operand rows;
};

// Another library's bool may be any byte.
Operand sortable(const Operand& operand) {
  return is_bool(operand.type()) ? as(CUPOLA_U8, operand) : operand;
}

Operand sort_real_rows(Invocation& invocation, const Operand& rows, bool descending, bool gives_positions) {
  const Operand keys = sortable(rows);
  return invocation.call(
      backend::Sort{keys.type().id(), rows.shape()[0], rows.shape()[1], descending, gives_positions}, {keys},
      {gives_positions ? Type(CUPOLA_I64) : keys.type(), rows.shape()});
}

// Complex numbers sort by their real parts and then by their imaginary ones, with any NaN last. So they are
// sorted by each of those keys in turn, the least important first.
Operand order_of_rows(Invocation& invocation, const Operand& rows, bool descending) {
  if (!rows.type().is_complex()) return sort_real_rows(invocation, rows, descending, true);
  Operand order = sort_real_rows(invocation, element(CUPOLA_OP_IMAG, rows), descending, true);
  for (const Operand& key : {element(CUPOLA_OP_REAL, rows), is_nan(rows)})
    order = picked_in_rows(order, sort_real_rows(invocation, picked_in_rows(key, order), descending, true));
  return order;
}

// Floats as integers in the same order, with NaN above all. The least of those is NaN only if all are.
struct FloatOrders {
  OpRef of_f32 = make_custom_op(
      "order", 1, CUPOLA_F32, CUPOLA_I32,
      "const int size = __float_as_int(fabsf(n)); return n != n ? 0x7fffffff : n < 0 ? -size : size;");
  OpRef of_f64 = make_custom_op("order", 1, CUPOLA_F64, CUPOLA_I64,
                                "const long long size = __double_as_longlong(fabs(n)); return n != n ? "
                                "0x7fffffffffffffff : n < 0 ? -size : size;");
};

Operand as_ordered_integers(const Operand& operand) {
  if (!is_float(operand.type())) return operand;
  const auto& orders = per_process<FloatOrders>();
  Input input = cast(operand, widened(operand.type()));
  return array::apply(operand.type().id() == CUPOLA_F64 ? orders.of_f64 : orders.of_f32,
                      std::span(&input, 1));
}

// The k best of a long row are all in the k groups of neighbours whose own best are best. So one pass over
// the row leaves two short sorts.
Operand best_positions(Invocation& invocation, const Operand& rows, int64_t k, bool largest) {
  constexpr int64_t kSortedAtOnce = 4096;
  constexpr int64_t kFewestInGroup = 4;
  const int64_t count = rows.shape()[0];
  const int64_t length = rows.shape()[1];
  const auto group =
      static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::sqrt(length / std::max<int64_t>(k, 1)))));
  const bool is_short =
      length <= kSortedAtOnce / 8 || (length <= kSortedAtOnce && count * length <= 256 * kSortedAtOnce);
  if (is_short || k == 0 || count == 0 || group < kFewestInGroup)
    return slice(order_of_rows(invocation, rows, largest), 1, 0, k);

  const int64_t groups = length / group;
  const Operand grouped = reshape(slice(rows, 1, 0, groups * group), {count, groups, group});
  const Operand bests =
      along(largest ? CUPOLA_REDUCE_MAX : CUPOLA_REDUCE_MIN, as_ordered_integers(grouped), 2);
  // In rising order, so that the first of equal elements still comes first.
  const Operand chosen =
      sort_real_rows(invocation, best_positions(invocation, bests, k, largest), false, false);
  Operand candidates = reshape(with_axis(chosen, 2) * group + positions({group}), {count, k * group});
  if (const int64_t rest = length % group; rest > 0)
    candidates = joined({candidates, stretched(positions({rest}) + (length - rest), {count, rest})}, 1);
  return picked_in_rows(candidates, best_positions(invocation, picked_in_rows(rows, candidates), k, largest));
}

// Whether each element of a sorted vector is the first of its value.
Operand starts_run(const Operand& sorted, bool equal_nan) {
  const int64_t count = sorted.layout.count();
  if (count == 0) return as(CUPOLA_BOOL, sorted);
  const Operand later = slice(sorted, 0, 1, count - 1);
  const Operand earlier = slice(sorted, 0, 0, count - 1);
  Operand differs = unequal(later, earlier);
  if (equal_nan && is_inexact(sorted.type())) differs = differs & !is_nan(earlier);
  return joined({filled(Type(CUPOLA_BOOL), {1}, 1), differs}, 0);
}

Operand lengths_of_runs(const Operand& starts, int64_t total) {
  return diff(joined({starts, filled(Type(CUPOLA_I64), {1}, total)}, 0), 0);
}

}  // namespace

Operand sort(Invocation& invocation, const Operand& array, int32_t axis, bool descending) {
  const Lines lines("sort", array, axis);
  if (array.type().is_complex())
    return lines.restored(picked_in_rows(lines.rows, order_of_rows(invocation, lines.rows, descending)));
  return lines.restored(cast(sort_real_rows(invocation, lines.rows, descending, false), array.type()));
}

Operand argsort(Invocation& invocation, const Operand& array, int32_t axis, bool descending) {
  const Lines lines("argsort", array, axis);
  return lines.restored(order_of_rows(invocation, lines.rows, descending));
}

Results top_k(Invocation& invocation, const Operand& array, int64_t k, int32_t axis, bool largest) {
  require_real("top_k", array);
  const Lines lines("top_k", array, axis);
  if (k < 0 || k > lines.rows.shape()[1])
    fail(CUPOLA_ERROR_INVALID_VALUE, "top_k: axis ", axis, " of shape ", to_string(array.shape()),
         " does not have ", k, " elements");
  const Operand best = invocation.stored(packed(best_positions(invocation, lines.rows, k, largest)));
  return {lines.restored(picked_in_rows(lines.rows, best)), lines.restored(best)};
}

Operand searchsorted(Invocation& invocation, const Operand& array, const Operand& values, bool right) {
  require_real("searchsorted", array);
  require_real("searchsorted", values);
  require_rank("searchsorted", array, 1);
  if (array.layout.count() == 0) return constant(Type(CUPOLA_I64), 0, values.shape());
  const Type type = common_type("searchsorted", array.type(), values.type());
  const Operand sorted = sortable(cast(array, type));
  return invocation.call(
      backend::Search{sorted.type().id(), array.layout.count(), values.layout.count(), right},
      {sorted, sortable(cast(values, type))}, {Type(CUPOLA_I64), values.shape()});
}

Operand isin(Invocation& invocation, const Operand& array, const Operand& candidates) {
  constexpr int64_t kFewCandidates = 32;
  const int64_t count = candidates.layout.count();
  if (count <= kFewCandidates || array.type().is_complex() || candidates.type().is_complex())
    return reshape(along(CUPOLA_REDUCE_ANY, equal(with_axis(flat(array), 1), flat(candidates)), 1),
                   array.shape());
  // A signed type and u64 have no common one, but can be equal only where neither is negative.
  Type type = common_type("isin", array.type(), candidates.type());
  if (is_integer(array.type()) && is_integer(candidates.type()) && is_float(type)) type = candidates.type();
  const Operand sorted = invocation.stored(sort(invocation, flat(candidates), 0, false));
  return equal(
      picked(sorted, 0, least(searchsorted(invocation, sorted, cast(array, type), false), count - 1)), array);
}

Operand unique_values(Invocation& invocation, const Operand& array, bool equal_nan) {
  const Operand sorted = invocation.stored(sort(invocation, flat(array), 0, false));
  return Mask(invocation, "unique", starts_run(sorted, equal_nan)).elements_of(sorted);
}

Results unique_counts(Invocation& invocation, const Operand& array, bool equal_nan) {
  const Operand sorted = invocation.stored(sort(invocation, flat(array), 0, false));
  const Operand starts = Mask(invocation, "unique", starts_run(sorted, equal_nan)).positions();
  return {picked(sorted, 0, starts), lengths_of_runs(starts, array.layout.count())};
}

Results unique_all(Invocation& invocation, const Operand& array, bool equal_nan) {
  const Operand elements = flat(array);
  const Operand order = argsort(invocation, elements, 0, false);
  const Operand sorted = invocation.stored(picked(elements, 0, order));
  const Operand is_first = starts_run(sorted, equal_nan);
  const Operand starts = Mask(invocation, "unique", is_first).positions();
  const Operand inverse = invocation.uninitialized(Type(CUPOLA_I64), elements.shape());
  invocation.write(Selection("unique", inverse, 0, {&order, 1})
                       .unchecked()
                       .scatter(accumulate(CUPOLA_REDUCE_SUM, is_first, {0}) - 1));
  return {picked(sorted, 0, starts), picked(order, 0, starts), reshape(inverse, array.shape()),
          lengths_of_runs(starts, array.layout.count())};
}

}  // namespace cupola::array
