#pragma once

#include <functional>

#include "array/plan/kernel.h"

namespace cupola::array {

// Makes the variable `position / divisor % extent`.
using MakeCoordinate = std::function<ValueId(const Affine& position, int64_t divisor, int64_t extent)>;

// Where `layout` has the element whose row-major position is `position`. This is what lets a view of pending
// work fuse. Slices, transposes and broadcasts stay sums of the same variables; only a reshape that merges
// unevenly spaced axes needs coordinates.
Affine compose(const FusedKernel& kernel, const Affine& position, const Layout& layout,
               const MakeCoordinate& make_coordinate);

}  // namespace cupola::array
