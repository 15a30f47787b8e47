// Everyday formulas over elements and their neighbours.
#include <cmath>

#include "array/functions/functions.h"

namespace cupola::array {
namespace {

// The slope at the first of some points, from the first two or three. `gaps` are between them.
Operand slope_at_end(const Operand& values, const Operand& gaps, int64_t order) {
  const auto at = [](const Operand& operand, int64_t position) { return slice(operand, -1, position, 1); };
  const Operand near = at(gaps, 0);
  Operand slope = (at(values, 1) - at(values, 0)) / near;
  if (order == 1) return slope;
  const Operand far = at(gaps, 1);
  return slope + (slope - (at(values, 2) - at(values, 1)) / far) * (near / (near + far));
}

Operand backward(const Operand& operand) { return operand.viewed(flip(operand.layout, std::array{-1})); }

}  // namespace

Operand isclose(const Operand& array, const Operand& wanted, double relative, double absolute,
                bool equal_nan) {
  const Operand other = as_inexact(wanted);
  const Operand is_close = ((size_of(array - other) <= absolute + relative * size_of(other)) &
                            element(CUPOLA_OP_ISFINITE, other)) |
                           equal(array, wanted);
  return equal_nan ? is_close | (is_nan(array) & is_nan(wanted)) : is_close;
}

Operand nan_to_num(const Operand& array, double nan, double above, double below) {
  if (array.type().is_complex()) {
    return element(CUPOLA_OP_MAKE_COMPLEX, nan_to_num(element(CUPOLA_OP_REAL, array), nan, above, below),
                   nan_to_num(element(CUPOLA_OP_IMAG, array), nan, above, below));
  }
  if (!is_float(array.type())) return array;
  return where(is_nan(array), nan,
               where(equal(array, HUGE_VAL), above, where(equal(array, -HUGE_VAL), below, array)));
}

Operand round_to_decimals(const Operand& array, int64_t decimals) {
  require_arithmetic("round", array);
  if (decimals == 0 || (decimals > 0 && !is_inexact(array.type()))) return element(CUPOLA_OP_ROUND, array);
  const Operand values =
      is_inexact(array.type()) ? cast(array, widened(array.type())) : as(CUPOLA_F64, array);
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  if (decimals < 0) return cast(element(CUPOLA_OP_ROUND, values / scale) * scale, array.type());
  // A number that overflows there has no such decimals.
  const Operand scaled = values * scale;
  return cast(where(element(CUPOLA_OP_ISFINITE, scaled), element(CUPOLA_OP_ROUND, scaled) / scale, values),
              array.type());
}

Operand convolve(Invocation& invocation, const Operand& array, const Operand& other, std::string_view mode) {
  enum : uint8_t { kFull, kSame, kValid };
  const size_t how = choose("convolve", "mode", mode, {"full", "same", "valid"});
  require_rank("convolve", array, 1);
  require_rank("convolve", other, 1);
  const bool is_longer = array.layout.count() >= other.layout.count();
  const Operand& signal = is_longer ? array : other;
  const Operand& taps = is_longer ? other : array;
  const int64_t reach = taps.layout.count() - 1;
  if (reach < 0) fail(CUPOLA_ERROR_INVALID_VALUE, "convolve: neither array may be empty");
  const int64_t after = how == kFull ? reach : how == kSame ? reach / 2 : 0;
  const int64_t before = how == kSame ? reach - after : after;
  const Operand padded =
      invocation.stored(packed(pad(signal, std::array{before, after}, "constant", std::nullopt)));
  const Layout windows{{padded.layout.count() - reach, reach + 1}, {1, 1}, padded.layout.offset};
  return matmul(padded.viewed(windows), backward(taps));
}

Operand interp(Invocation& invocation, const Operand& array, const Operand& points, const Operand& values,
               const std::optional<Operand>& left, const std::optional<Operand>& right) {
  require_real("interp", array);
  require_real("interp", points);
  require_rank("interp", points, 1);
  const int64_t last = points.layout.count() - 1;
  if (last < 0 || values.shape() != points.shape())
    fail(CUPOLA_ERROR_INVALID_VALUE, "interp: it needs one value for each of some points, but got shapes ",
         to_string(points.shape()), " and ", to_string(values.shape()));
  const Operand x = as(CUPOLA_F64, array);
  const Operand xs = as(CUPOLA_F64, points);
  const Operand ys = as(values.type().is_complex() ? CUPOLA_C128 : CUPOLA_F64, values);
  const Operand low = greatest(searchsorted(invocation, xs, x, true) - 1, 0);
  const Operand high = least(low + 1, last);
  const Operand x0 = picked(xs, 0, low);
  const Operand y0 = picked(ys, 0, low);
  const Operand inside =
      where(equal(x, x0), y0, (picked(ys, 0, high) - y0) / (picked(xs, 0, high) - x0) * (x - x0) + y0);
  return where(x < slice_at(xs, 0, 0), left.value_or(slice_at(ys, 0, 0)),
               where(x > slice_at(xs, 0, last), right.value_or(slice_at(ys, 0, last)), inside));
}

Operand gradient(const Operand& array, const Operand& spacing, int32_t axis, int64_t edge_order) {
  require_arithmetic("gradient", array);
  require_real("gradient", spacing);
  const int64_t size = array.shape()[to_axis("gradient", axis, array.shape())];
  if (edge_order < 1 || edge_order > 2 || size <= edge_order)
    fail(CUPOLA_ERROR_INVALID_VALUE,
         "gradient: the edges' order must be 1 or 2, and less than the axis's size of ", size, ", but is ",
         edge_order);
  const bool is_even = spacing.shape().empty();
  if (!is_even && spacing.shape() != Dims{size})
    fail(CUPOLA_ERROR_INVALID_VALUE, "gradient: coordinates of shape ", to_string(spacing.shape()),
         " do not suit an axis of size ", size);
  const Operand values = moved(as_inexact(array), axis, -1);
  const Operand gaps =
      cast(is_even ? stretched(spacing, {size - 1}) : diff(as_inexact(spacing), 0), values.type().part());
  const auto inner = [&](const Operand& operand, int64_t start) {
    return slice(operand, -1, start, size - 2);
  };
  const Operand before = inner(gaps, 0);
  const Operand after = inner(gaps, 1);
  const Operand middle = is_even ? (inner(values, 2) - inner(values, 0)) / (2 * before)
                                 : ((inner(values, 1) - inner(values, 0)) * (after / before) +
                                    (inner(values, 2) - inner(values, 1)) * (before / after)) /
                                       (before + after);
  const auto placed = [&](const Operand& part) { return moved(part, -1, axis); };
  return joined({placed(slope_at_end(values, gaps, edge_order)), placed(middle),
                 placed(slope_at_end(backward(values), 0 - backward(gaps), edge_order))},
                axis);
}

}  // namespace cupola::array
