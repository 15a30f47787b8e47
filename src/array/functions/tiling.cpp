// Arrays that are made larger from their own elements.
#include "array/functions/functions.h"

namespace cupola::array {
namespace {

// With a new axis of `count` at `place`, next to `axis`, and the two merged.
Operand spread_along(std::string_view operation, const Operand& array, size_t axis, size_t place,
                     int64_t count) {
  if (count < 0) fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": a count cannot be ", count);
  if (count == 1) return array;
  check_rank(operation, array.layout.rank() + 1);
  Layout spread = with_new_axis(array.layout, place);
  spread.shape[place] = count;
  check_shape(operation, spread.shape);
  Dims shape = array.shape();
  shape[axis] *= count;
  return reshape(copy_as(array.viewed(std::move(spread)), array.type()), shape);
}

enum class PadMode : uint8_t { constant, edge, reflect, symmetric, wrap };

// For each place along a padded axis, the element that it takes.
Operand pad_sources(PadMode mode, const Operand& places, int64_t size) {
  if (mode == PadMode::edge || size == 1) return element(CUPOLA_OP_CLIP, places, 0, size - 1);
  if (mode == PadMode::wrap) return places % size;
  const int64_t period = 2 * size - (mode == PadMode::reflect ? 2 : 0);
  const Operand phase = places % period;
  return where(phase < size, phase, period - (mode == PadMode::reflect ? 0 : 1) - phase);
}

}  // namespace

Operand repeat(const Operand& array, int64_t times, int32_t axis) {
  const size_t own = to_axis("repeat", axis, array.shape());
  return spread_along("repeat", array, own, own + 1, times);
}

Operand tile(const Operand& array, std::span<const int64_t> counts) {
  check_rank("tile", counts.size());
  Operand tiled = array;
  while (tiled.layout.rank() < counts.size()) tiled = with_axis(tiled, 0);
  for (size_t axis = tiled.layout.rank() - counts.size(); const int64_t count : counts) {
    tiled = spread_along("tile", tiled, axis, axis, count);
    ++axis;
  }
  return tiled;
}

Operand pad(const Operand& array, std::span<const int64_t> widths, std::string_view mode,
            const std::optional<Operand>& values) {
  const auto how =
      static_cast<PadMode>(choose("pad", "mode", mode, {"constant", "edge", "reflect", "symmetric", "wrap"}));
  const auto rank = static_cast<int32_t>(array.layout.rank());
  if (std::ssize(widths) != int64_t{2} * rank ||
      std::ranges::any_of(widths, [](int64_t width) { return width < 0 || width > kMaxCount; }))
    fail(CUPOLA_ERROR_INVALID_VALUE, "pad: shape ", to_string(array.shape()),
         " needs two widths for each axis, of which none is negative");
  const Operand fills = flat(
      stretched(values ? converted("pad", *values, array.type()) : constant(array.type(), 0), {rank, 2}));
  Operand padded = array;
  for (int32_t axis = 0; axis < rank; ++axis) {
    const int64_t size = size_along(padded, axis);
    const size_t first = 2 * static_cast<size_t>(axis);
    Dims shape = padded.shape();
    shape[first / 2] += widths[first] + widths[first + 1];
    check_shape("pad", shape);
    if (shape == padded.shape()) continue;
    const auto border = [&](size_t side) {
      Dims of_border = shape;
      of_border[first / 2] = widths[side];
      return stretched(slice_at(fills, 0, static_cast<int64_t>(side)), of_border);
    };
    if (how == PadMode::constant) {
      padded = joined({border(first), padded, border(first + 1)}, axis);
    } else if (size > 0) {
      padded = picked(padded, axis, pad_sources(how, positions({shape[first / 2]}) - widths[first], size));
    } else {
      fail(CUPOLA_ERROR_INVALID_VALUE, "pad: axis ", axis, " of shape ", to_string(array.shape()),
           " has no elements to repeat");
    }
  }
  return padded;
}

}  // namespace cupola::array
