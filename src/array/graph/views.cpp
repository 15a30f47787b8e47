#include "array/graph/views.h"

#include <algorithm>

#include "base/error.h"

namespace cupola::array {
namespace {

struct Range {
  int64_t start;
  int64_t count;
};

// As Python's slice.indices.
Range clip(const cupola_index& item, int64_t size) {
  if (item.step == 0) fail(CUPOLA_ERROR_INVALID_VALUE, "index: a range's step cannot be 0");
  const bool forward = item.step > 0;
  const auto bound = [&](int64_t given, int64_t open) {
    if (given == CUPOLA_INDEX_OPEN) return open;
    return std::clamp<int64_t>(given < 0 ? given + size : given, forward ? 0 : -1, forward ? size : size - 1);
  };
  const int64_t start = bound(item.start, forward ? 0 : size - 1);
  const int64_t distance = bound(item.stop, forward ? size : -1) - start;
  if (distance == 0 || (distance > 0) != forward) return {0, 0};
  return {start, (distance + (forward ? -1 : 1)) / item.step + 1};
}

// Checks the items, and gives the number of axes that they name.
size_t count_named_axes(const Dims& shape, std::span<const cupola_index> items) {
  if (items.size() > size_t{2} * CUPOLA_MAX_RANK + 1) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "index: ", items.size(), " items are too many for shape ",
         to_string(shape));
  }
  size_t named = 0;
  size_t ellipses = 0;
  for (const cupola_index& item : items) {
    if (item.kind < CUPOLA_INDEX_RANGE || item.kind > CUPOLA_INDEX_ELLIPSIS || item.reserved != 0) {
      fail(CUPOLA_ERROR_INVALID_VALUE,
           "index: an item has an unknown kind, or a reserved word that is not zero");
    }
    named += item.kind <= CUPOLA_INDEX_POINT ? 1 : 0;
    ellipses += item.kind == CUPOLA_INDEX_ELLIPSIS ? 1 : 0;
  }
  if (ellipses > 1) fail(CUPOLA_ERROR_OUT_OF_RANGE, "index: there can be only one ellipsis");
  if (named > shape.size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "index: ", named, " indices are too many for shape ", to_string(shape));
  }
  return named;
}

}  // namespace

Layout index(const Layout& layout, std::span<const cupola_index> items) {
  const size_t unnamed = layout.rank() - count_named_axes(layout.shape, items);
  const auto count_kind = [&](cupola_index_kind kind) {
    return static_cast<size_t>(std::ranges::count(items, kind, &cupola_index::kind));
  };
  check_rank("index", layout.rank() + count_kind(CUPOLA_INDEX_NEW_AXIS) - count_kind(CUPOLA_INDEX_POINT));
  Layout view{.offset = layout.offset};
  size_t axis = 0;
  const auto keep_until = [&](size_t end) {
    for (; axis < end; ++axis) view.add_axis(layout.shape[axis], layout.strides[axis]);
  };
  for (const cupola_index& item : items) {
    if (item.kind == CUPOLA_INDEX_NEW_AXIS) {
      view.add_axis(1, 0);
    } else if (item.kind == CUPOLA_INDEX_ELLIPSIS) {
      keep_until(axis + unnamed);
    } else if (item.kind == CUPOLA_INDEX_RANGE) {
      const auto [start, count] = clip(item, layout.shape[axis]);
      keep_until(axis + 1);
      const size_t last = view.rank() - 1;
      view = sliced(std::move(view), last, start, count, item.step);
    } else {
      const int64_t size = layout.shape[axis];
      if (item.start < -size || item.start >= size) {
        fail(CUPOLA_ERROR_OUT_OF_RANGE, "index ", item.start, " is out of range for axis ", axis,
             " of shape ", to_string(layout.shape));
      }
      view.offset += (item.start < 0 ? item.start + size : item.start) * layout.strides[axis++];
    }
  }
  keep_until(layout.rank());

  return view;
}

Layout broadcast_to(const Layout& layout, std::span<const int64_t> sizes) {
  const Dims shape = to_shape("broadcast_to", sizes);
  if (auto view = broadcast(layout, shape)) return std::move(*view);
  fail(CUPOLA_ERROR_INVALID_VALUE, "broadcast_to: shape ", to_string(layout.shape), " does not broadcast to ",
       to_string(shape));
}

Layout permute_dims(const Layout& layout, std::span<const int32_t> axes) {
  if (axes.size() != layout.rank()) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "permute_dims: shape ", to_string(layout.shape), " needs ",
         layout.rank(), " axes, but got ", axes.size());
  }
  to_axis_set("permute_dims", axes, layout.shape, layout.rank());
  Layout view{.offset = layout.offset};
  for (const int32_t given : axes) {
    const size_t axis = to_axis("permute_dims", given, layout.shape);
    view.add_axis(layout.shape[axis], layout.strides[axis]);
  }
  return view;
}

Layout moveaxis(const Layout& layout, std::span<const int32_t> sources,
                std::span<const int32_t> destinations) {
  constexpr std::string_view kName = "moveaxis";
  const uint32_t moved = to_axis_set(kName, sources, layout.shape, layout.rank());
  const uint32_t taken = to_axis_set(kName, destinations, layout.shape, layout.rank());
  std::vector<int32_t> order(layout.rank());
  for (size_t i = 0; i < sources.size(); ++i)
    order[to_axis(kName, destinations[i], layout.shape)] = sources[i];
  int32_t next = 0;
  for (size_t place = 0; place < order.size(); ++place) {
    if ((taken >> place & 1) != 0) continue;
    while ((moved >> next & 1) != 0) ++next;
    order[place] = next++;
  }
  return permute_dims(layout, order);
}

Layout matrix_transpose(const Layout& layout) {
  to_axis("matrix_transpose", -2, layout.shape);
  return moveaxis(layout, std::array{-1}, std::array{-2});
}

Layout squeeze(const Layout& layout, const AxisList& axes) {
  const uint32_t chosen = to_axis_set("squeeze", axes, layout.shape, layout.rank());
  Layout view = layout;
  for (size_t axis = layout.rank(); axis-- > 0;) {
    if ((chosen >> axis & 1) == 0) continue;
    if (layout.shape[axis] == 1) {
      view = without_axis(std::move(view), axis);
    } else if (axes) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "squeeze: axis ", axis, " of shape ", to_string(layout.shape),
           " is not of size 1");
    }
  }
  return view;
}

Layout expand_dims(const Layout& layout, std::span<const int32_t> axes) {
  check_rank("expand_dims", axes.size());
  const size_t rank = layout.rank() + axes.size();
  check_rank("expand_dims", rank);
  const uint32_t added = to_axis_set("expand_dims", axes, layout.shape, rank);
  Layout view = layout;
  for (size_t axis = 0; axis < rank; ++axis) {
    if ((added >> axis & 1) != 0) view = with_new_axis(std::move(view), axis);
  }
  return view;
}

Layout flip(const Layout& layout, const AxisList& axes) {
  const uint32_t chosen = to_axis_set("flip", axes, layout.shape, layout.rank());
  Layout view = layout;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if ((chosen >> axis & 1) != 0)
      view = sliced(std::move(view), axis, layout.shape[axis] - 1, layout.shape[axis], -1);
  }
  return view;
}

Layout diagonal(const Layout& layout, int64_t offset, int32_t row_axis, int32_t column_axis) {
  to_axis_set("diagonal", std::array{row_axis, column_axis}, layout.shape, layout.rank());
  const size_t rows = to_axis("diagonal", row_axis, layout.shape);
  const size_t columns = to_axis("diagonal", column_axis, layout.shape);
  offset = std::clamp(offset, -layout.shape[rows], layout.shape[columns]);
  const int64_t first_row = std::max<int64_t>(-offset, 0);
  const int64_t first_column = std::max<int64_t>(offset, 0);
  const int64_t count = std::min(layout.shape[rows] - first_row, layout.shape[columns] - first_column);

  const Layout square = sliced(sliced(layout, rows, first_row, count), columns, first_column, count);
  Layout view = without_axis(without_axis(square, std::max(rows, columns)), std::min(rows, columns));
  view.add_axis(count, count > 1 ? layout.strides[rows] + layout.strides[columns] : 1);
  return view;
}

std::vector<Layout> broadcast_together(std::span<const Layout> layouts) {
  std::optional<Dims> shape = Dims();
  std::vector<std::string> shapes;
  for (const Layout& layout : layouts) {
    if (shape) shape = broadcast_shapes(*shape, layout.shape);
    shapes.push_back(to_string(layout.shape));
  }
  if (!shape)
    fail(CUPOLA_ERROR_INVALID_VALUE, "broadcast_arrays: shapes ", join(shapes, " and "), " do not broadcast");
  check_shape("broadcast_arrays", *shape);
  std::vector<Layout> views;
  for (const Layout& layout : layouts) views.push_back(*broadcast(layout, *shape));
  return views;
}

std::vector<Layout> unstack(const Layout& layout, int32_t axis, size_t count) {
  const size_t along = to_axis("unstack", axis, layout.shape);
  if (count != static_cast<size_t>(layout.shape[along])) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "unstack: axis ", axis, " of shape ", to_string(layout.shape),
         " does not give ", cupola::count_of(count, "array"));
  }
  std::vector<Layout> parts;
  for (int64_t position = 0; position < layout.shape[along]; ++position)
    parts.push_back(without_axis(sliced(layout, along, position, 1), along));
  return parts;
}

Dims shape_for_reshape(const Dims& shape, std::span<const int64_t> sizes) {
  check_rank("reshape", sizes.size());
  const Dims given(sizes);
  if (std::ranges::count(sizes, -1) > 1)
    fail(CUPOLA_ERROR_INVALID_VALUE, "reshape: shape ", to_string(given), " has more than one size of -1");

  Dims wanted = given;
  auto* const unknown = std::find(wanted.begin(), wanted.end(), -1);
  if (unknown != wanted.end()) *unknown = 1;
  check_shape("reshape", wanted);
  const int64_t known = count_of(wanted);
  if (unknown != wanted.end() && known != 0) *unknown = count_of(shape) / known;
  if (count_of(wanted) != count_of(shape) || (unknown != wanted.end() && known == 0)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "reshape: shape ", to_string(shape), " cannot become ",
         to_string(given));
  }
  return wanted;
}

}  // namespace cupola::array
