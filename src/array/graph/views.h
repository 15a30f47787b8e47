// The public view operations, from a caller's arguments to a checked layout.
#pragma once

#include <vector>

#include "array/graph/layout.h"

namespace cupola::array {

Layout index(const Layout& layout, std::span<const cupola_index> items);
Layout broadcast_to(const Layout& layout, std::span<const int64_t> sizes);
Layout permute_dims(const Layout& layout, std::span<const int32_t> axes);
Layout moveaxis(const Layout& layout, std::span<const int32_t> sources,
                std::span<const int32_t> destinations);
Layout matrix_transpose(const Layout& layout);
Layout squeeze(const Layout& layout, const AxisList& axes);
Layout expand_dims(const Layout& layout, std::span<const int32_t> axes);
Layout flip(const Layout& layout, const AxisList& axes);
Layout diagonal(const Layout& layout, int64_t offset, int32_t row_axis, int32_t column_axis);

std::vector<Layout> broadcast_together(std::span<const Layout> layouts);
std::vector<Layout> unstack(const Layout& layout, int32_t axis, size_t count);

// Works out a size of -1, and checks that the count stays.
Dims shape_for_reshape(const Dims& shape, std::span<const int64_t> sizes);

}  // namespace cupola::array
