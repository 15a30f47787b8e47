#include "array/plan/compose.h"

namespace cupola::array {
namespace {

// Splits the offset and each coefficient over the axes. That is exact if no axis can then leave its range.
std::optional<Affine> compose_linearly(const FusedKernel& kernel, const Affine& position,
                                       const Layout& layout, const Dims& pitches) {
  Affine result{.offset = layout.offset};
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    const auto part = [&](int64_t whole) { return whole / pitches[axis] % layout.shape[axis]; };
    Affine along{.offset = part(position.offset)};
    for (const auto& [variable, coefficient] : position.summands) along.add(variable, part(coefficient));
    const auto [lowest, highest] = kernel.bounds(along);
    if (lowest < 0 || highest >= layout.shape[axis]) return std::nullopt;

    result.offset += along.offset * layout.strides[axis];
    for (const auto& [variable, coefficient] : along.summands)
      result.add(variable, coefficient * layout.strides[axis]);
  }
  return result;
}

}  // namespace

Affine compose(const FusedKernel& kernel, const Affine& position, const Layout& layout,
               const MakeCoordinate& make_coordinate) {
  const Layout axes = coalesced(layout);
  const Dims pitches = Layout::contiguous(axes.shape).strides;
  if (auto simple = compose_linearly(kernel, position, axes, pitches)) return std::move(*simple);

  Affine result{.offset = axes.offset};
  for (size_t axis = 0; axis < axes.rank(); ++axis) {
    if (axes.strides[axis] != 0)
      result.add(make_coordinate(position, pitches[axis], axes.shape[axis]), axes.strides[axis]);
  }
  return result;
}

}  // namespace cupola::array
