#include <cupola/array_view.h>

#include "array/graph/views.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;
using array::Layout;

namespace {

template <class Change>
cupola_status produce_view(cupola_array handle, cupola_array* out, const Change& change,
                           bool read_only = false) {
  return produce(out, [&] {
    Arrays arrays;
    const Array& viewed = arrays(handle);
    return publish_array(viewed.view(change(viewed.layout()), read_only));
  });
}

}  // namespace

cupola_status cupola_array_index(cupola_array array, const cupola_index* items, size_t count,
                                 cupola_array* out) {
  return produce_view(array, out, [&](const Layout& layout) {
    return array::index(layout, require_array(items, count, "items"));
  });
}

cupola_status cupola_array_reshape(cupola_stream stream, cupola_array array, const int64_t* shape,
                                   size_t rank, cupola_copy_mode copy, cupola_array* out) {
  return produce(out, [&] {
    return publish_array(
        Arrays()(array).reshape(*lookup<Stream>(stream), require_array(shape, rank, "shape"), copy));
  });
}

cupola_status cupola_array_broadcast_to(cupola_array array, const int64_t* shape, size_t rank,
                                        cupola_array* out) {
  return produce_view(
      array, out,
      [&](const Layout& layout) { return array::broadcast_to(layout, require_array(shape, rank, "shape")); },
      true);
}

cupola_status cupola_array_permute_dims(cupola_array array, const int32_t* axes, size_t count,
                                        cupola_array* out) {
  return produce_view(array, out, [&](const Layout& layout) {
    return array::permute_dims(layout, require_array(axes, count, "axes"));
  });
}

cupola_status cupola_array_broadcast_arrays(const cupola_array* arrays, size_t count, cupola_array* outs) {
  return produce_arrays(outs, count, [&] {
    Arrays pinned;
    std::vector<Layout> layouts;
    for (cupola_array handle : require_array(arrays, count, "arrays"))
      layouts.push_back(pinned(handle).layout());
    std::vector<std::shared_ptr<Array>> views;
    for (Layout& layout : array::broadcast_together(layouts))
      views.push_back(pinned(arrays[views.size()]).view(std::move(layout), true));
    return views;
  });
}

cupola_status cupola_array_moveaxis(cupola_array array, const int32_t* sources, const int32_t* destinations,
                                    size_t count, cupola_array* out) {
  return produce_view(array, out, [&](const Layout& layout) {
    return array::moveaxis(layout, require_array(sources, count, "sources"),
                           require_array(destinations, count, "destinations"));
  });
}

cupola_status cupola_array_matrix_transpose(cupola_array array, cupola_array* out) {
  return produce_view(array, out, array::matrix_transpose);
}

cupola_status cupola_array_squeeze(cupola_array array, const int32_t* axes, size_t count, cupola_array* out) {
  return produce_view(array, out,
                      [&](const Layout& layout) { return array::squeeze(layout, axis_list(axes, count)); });
}

cupola_status cupola_array_expand_dims(cupola_array array, const int32_t* axes, size_t count,
                                       cupola_array* out) {
  return produce_view(array, out, [&](const Layout& layout) {
    return array::expand_dims(layout, require_array(axes, count, "axes"));
  });
}

cupola_status cupola_array_flip(cupola_array array, const int32_t* axes, size_t count, cupola_array* out) {
  return produce_view(array, out,
                      [&](const Layout& layout) { return array::flip(layout, axis_list(axes, count)); });
}

cupola_status cupola_array_diagonal(cupola_array array, int64_t offset, int32_t row_axis, int32_t column_axis,
                                    cupola_array* out) {
  return produce_view(
      array, out,
      [&](const Layout& layout) { return array::diagonal(layout, offset, row_axis, column_axis); }, true);
}

cupola_status cupola_array_view_as(cupola_stream stream, cupola_array array, cupola_type type,
                                   cupola_array* out) {
  return produce(out, [&] {
    return publish_array(Arrays()(array).view_as(*lookup<Stream>(stream), array::element_type("view", type)));
  });
}

cupola_status cupola_array_unstack(cupola_array array, int32_t axis, size_t count, cupola_array* outs) {
  return produce_arrays(outs, count, [&] {
    Arrays arrays;
    const Array& whole = arrays(array);
    std::vector<std::shared_ptr<Array>> parts;
    for (Layout& part : array::unstack(whole.layout(), axis, count))
      parts.push_back(whole.view(std::move(part)));
    return parts;
  });
}
