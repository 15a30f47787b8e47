#ifndef CUPOLA_CPP_ARRAY_CREATE_HPP
#define CUPOLA_CPP_ARRAY_CREATE_HPP

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

// A new array with a copy of `host`, which is a contiguous container such as a std::vector.
template <class Host>
Array to_array(const Stream& stream, const Host& host, const Dims& shape) {
  const auto* first = std::data(host);
  return internal::make_array(cupola_array_from_host, stream,
                              type_of<std::remove_pointer_t<decltype(first)>>(), shape.data(), shape.size(),
                              first, std::size(host) * sizeof *first);
}
template <class Host>
Array to_array(const Stream& stream, const Host& host) {
  return to_array(stream, host, std::size(host));
}

inline Array empty(const Stream& stream, cupola_type type, const Dims& shape) {
  return internal::make_array(cupola_array_empty, stream, type, shape.data(), shape.size());
}
inline Array zeros(const Stream& stream, cupola_type type, const Dims& shape) {
  return internal::make_array(cupola_array_zeros, stream, type, shape.data(), shape.size());
}
inline Array ones(const Stream& stream, cupola_type type, const Dims& shape) {
  return internal::make_array(cupola_array_ones, stream, type, shape.data(), shape.size());
}
inline Array full(const Stream& stream, cupola_type type, const Dims& shape, const Operand& value) {
  return internal::make_array(cupola_array_full, stream, type, shape.data(), shape.size(), &value.get());
}

inline Array empty_like(const Array& model) { return internal::derive_array(cupola_array_empty_like, model); }
inline Array zeros_like(const Array& model) { return internal::derive_array(cupola_array_zeros_like, model); }
inline Array ones_like(const Array& model) { return internal::derive_array(cupola_array_ones_like, model); }
inline Array full_like(const Array& model, const Operand& value) {
  return internal::derive_array(cupola_array_full_like, model, &value.get());
}

// Counts in integers unless a bound or the step is a float.
template <class Start, class Stop, class Step = int>
Array arange(const Stream& stream, cupola_type type, Start start, Stop stop, Step step = 1) {
  if constexpr (std::is_integral_v<std::common_type_t<Start, Stop, Step>>) {
    return internal::make_array(cupola_array_arange, stream, type, static_cast<int64_t>(start),
                                static_cast<int64_t>(stop), static_cast<int64_t>(step));
  } else {
    return internal::make_array(cupola_array_arange_real, stream, type, static_cast<double>(start),
                                static_cast<double>(stop), static_cast<double>(step));
  }
}

inline Array linspace(const Stream& stream, cupola_type type, double start, double stop, int64_t count,
                      bool endpoint = true) {
  return internal::make_array(cupola_array_linspace, stream, type, start, stop, count, endpoint);
}

inline Array eye(const Stream& stream, cupola_type type, int64_t rows, int64_t columns,
                 int64_t diagonal = 0) {
  return internal::make_array(cupola_array_eye, stream, type, rows, columns, diagonal);
}

inline std::vector<Array> meshgrid(const std::vector<Array>& vectors, bool cartesian = true) {
  const Stream& stream = internal::stream_of(vectors);
  return internal::make_arrays(stream, vectors.size(), cupola_array_meshgrid, stream.get(),
                               internal::handles_of(vectors).data(), vectors.size(), cartesian);
}

inline Array uniform(const Stream& stream, cupola_type type, const Dims& shape, uint64_t seed) {
  return internal::make_array(cupola_array_uniform, stream, type, shape.data(), shape.size(), seed);
}
inline Array normal(const Stream& stream, cupola_type type, const Dims& shape, uint64_t seed) {
  return internal::make_array(cupola_array_normal, stream, type, shape.data(), shape.size(), seed);
}
// With no seed, each call and each replay of a graph draws new numbers.
inline Array uniform(const Stream& stream, cupola_type type, const Dims& shape) {
  return internal::make_array(cupola_array_uniform_unseeded, stream, type, shape.data(), shape.size());
}
inline Array normal(const Stream& stream, cupola_type type, const Dims& shape) {
  return internal::make_array(cupola_array_normal_unseeded, stream, type, shape.data(), shape.size());
}

}  // namespace cpp
}  // namespace cupola

#endif
