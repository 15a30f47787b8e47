#ifndef CUPOLA_CPP_ARRAY_MOVE_HPP
#define CUPOLA_CPP_ARRAY_MOVE_HPP

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

// One array of indices for each axis from `axis` on: take(x, 0, {rows, columns}).
inline Array take(const Array& array, int32_t axis, const std::vector<Array>& indices) {
  return internal::derive_array(cupola_array_take, array, axis, internal::handles_of(indices).data(),
                                indices.size());
}

inline void put(const Array& target, int32_t axis, const std::vector<Array>& indices, const Operand& value) {
  check(cupola_array_put(target.stream().get(), target.get(), axis, internal::handles_of(indices).data(),
                         indices.size(), &value.get()));
}

inline Array concat(const std::vector<Array>& arrays, int32_t axis = 0) {
  return internal::make_array(cupola_array_concat, internal::stream_of(arrays),
                              internal::handles_of(arrays).data(), arrays.size(), axis);
}

inline Array stack(const std::vector<Array>& arrays, int32_t axis = 0) {
  return internal::make_array(cupola_array_stack, internal::stream_of(arrays),
                              internal::handles_of(arrays).data(), arrays.size(), axis);
}

// Without `axes` there is one shift, in row-major order.
inline Array roll(const Array& array, const Dims& shifts, const Axes& axes = {}) {
  if (axes.data() != nullptr && axes.size() != shifts.size())
    throw Error(CUPOLA_ERROR_INVALID_VALUE, "roll: there must be a shift for each axis");
  return internal::derive_array(cupola_array_roll, array, shifts.data(), axes.data(), shifts.size());
}

}  // namespace cpp
}  // namespace cupola

#endif
