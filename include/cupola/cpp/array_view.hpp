#ifndef CUPOLA_CPP_ARRAY_VIEW_HPP
#define CUPOLA_CPP_ARRAY_VIEW_HPP

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

namespace internal {

template <class Function, class... Args>
Array make_view(Function function, const Array& array, Args... args) {
  return {array.stream(), get<cupola_array>(function, array.get(), args...)};
}

}  // namespace internal

inline Array reshape(const Array& array, const Dims& shape, cupola_copy_mode mode = CUPOLA_COPY_IF_NEEDED) {
  return internal::derive_array(cupola_array_reshape, array, shape.data(), shape.size(), mode);
}

inline Array broadcast_to(const Array& array, const Dims& shape) {
  return internal::make_view(cupola_array_broadcast_to, array, shape.data(), shape.size());
}

inline Array permute_dims(const Array& array, const Axes& axes) {
  return internal::make_view(cupola_array_permute_dims, array, axes.data(), axes.size());
}

inline Array moveaxis(const Array& array, const Axes& sources, const Axes& destinations) {
  if (sources.size() != destinations.size())
    throw Error(CUPOLA_ERROR_INVALID_VALUE, "moveaxis: there must be a destination for each source");
  return internal::make_view(cupola_array_moveaxis, array, sources.data(), destinations.data(),
                             sources.size());
}

inline Array matrix_transpose(const Array& array) {
  return internal::make_view(cupola_array_matrix_transpose, array);
}

// The views are on the stream of the first array.
inline std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  return internal::make_arrays(internal::stream_of(arrays), arrays.size(), cupola_array_broadcast_arrays,
                               internal::handles_of(arrays).data(), arrays.size());
}

inline Array squeeze(const Array& array, const Axes& axes = {}) {
  return internal::make_view(cupola_array_squeeze, array, axes.data(), axes.size());
}

inline Array expand_dims(const Array& array, const Axes& axes) {
  return internal::make_view(cupola_array_expand_dims, array, axes.data(), axes.size());
}

inline Array flip(const Array& array, const Axes& axes = {}) {
  return internal::make_view(cupola_array_flip, array, axes.data(), axes.size());
}

inline Array diagonal(const Array& array, int64_t offset = 0, int32_t row_axis = -2,
                      int32_t column_axis = -1) {
  return internal::make_view(cupola_array_diagonal, array, offset, row_axis, column_axis);
}

inline Array view_as(const Array& array, cupola_type type) {
  return internal::derive_array(cupola_array_view_as, array, type);
}

inline std::vector<Array> unstack(const Array& array, int32_t axis = 0) {
  const cupola_array_info info = array.info();
  const size_t position = static_cast<size_t>(axis) + (axis < 0 ? info.rank : 0);
  // The library refuses an axis that is out of range.
  const size_t count = position < info.rank ? static_cast<size_t>(info.shape[position]) : 0;
  return internal::make_arrays(array.stream(), count, cupola_array_unstack, array.get(), axis, count);
}

}  // namespace cpp
}  // namespace cupola

#endif
