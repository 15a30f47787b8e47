// Results whose shapes depend on the data.
#include "array/functions/selection.h"

#include <numeric>

namespace cupola::array {

Mask::Mask(Invocation& invocation, std::string_view operation, const Operand& truths)
    : invocation_(invocation),
      mask_(packed(flat(as(CUPOLA_BOOL, truths)))),
      counting_{truths.layout.count(), 0} {
  // Each block adds up the counts before its own, and the host fetches them all.
  constexpr int64_t kMostChunks = 1024;
  constexpr int64_t kTile = backend::CountTrue::kTile;
  if (counting_.length == 0) return;
  counting_.chunk = ceil_div(counting_.length, kMostChunks * kTile) * kTile;
  counts_ = invocation.call(counting_, {mask_}, {Type(CUPOLA_I64), {counting_.chunks()}});
  const std::vector<int64_t> counts =
      invocation.fetch(concat(operation, ", whose result's shape depends on the values,"), counts_);
  count_ = std::accumulate(counts.begin(), counts.end(), int64_t{0});
}

Operand Mask::positions() const {
  return invocation_.call(backend::Compact{counting_, 0}, {mask_, counts_}, {Type(CUPOLA_I64), {count_}});
}

Operand Mask::elements_of(const Operand& operand) const {
  // Work that is still pending is best done only for the elements that are kept, if those are few.
  if (!operand.layout.is_contiguous() || (operand.node->is_pending() && count_ < counting_.length / 8))
    return picked(flat(operand), 0, positions());
  return invocation_.call(backend::Compact{counting_, operand.type().size()}, {mask_, counts_, operand},
                          {operand.type(), {count_}});
}

Operand flatnonzero(Invocation& invocation, const Operand& array) {
  return Mask(invocation, "nonzero", array).positions();
}

Operand unravel_index(const Operand& array, std::span<const int64_t> shape, int32_t axis) {
  const Layout layout = Layout::contiguous(to_shape("unravel_index", shape));
  if (!is_integer(array.type()))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "unravel_index: positions must be integers, but got ", describe(array));
  const size_t own = to_axis("unravel_index", axis, layout.shape);
  Operand coordinates = as(CUPOLA_I64, array);
  if (layout.strides[own] > 1) coordinates = quotient(coordinates, layout.strides[own]);
  return own > 0 ? coordinates % layout.shape[own] : coordinates;
}

Operand repeat_each(Invocation& invocation, const Operand& array, const Operand& counts, int32_t axis) {
  const int64_t size = array.shape()[to_axis("repeat", axis, array.shape())];
  if (is_inexact(counts.type()))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "repeat: the counts must be integers, but got ", describe(counts));
  if (!broadcast(counts.layout, {size}))
    fail(CUPOLA_ERROR_INVALID_VALUE, "repeat: counts of shape ", to_string(counts.shape()),
         " do not suit axis ", axis, " of shape ", to_string(array.shape()));
  if (size == 0) return array;
  const Operand each = stretched(as(CUPOLA_I64, counts), {size});
  const Operand ends = invocation.stored(accumulate(CUPOLA_REDUCE_SUM, each, {0}));
  const std::vector<int64_t> facts = invocation.fetch(
      "repeat", joined({slice(ends, 0, size - 1, 1), along(CUPOLA_REDUCE_MIN, each, 0, true)}, 0));
  if (facts[1] < 0 || facts[0] < 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, "repeat: a count cannot be ", std::min(facts[0], facts[1]));
  check_shape("repeat", {facts[0]});
  return picked(array, axis, searchsorted(invocation, ends, positions({facts[0]}), true));
}

}  // namespace cupola::array
