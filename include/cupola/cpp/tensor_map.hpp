#ifndef CUPOLA_CPP_TENSOR_MAP_HPP
#define CUPOLA_CPP_TENSOR_MAP_HPP

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

// cupola_tensor_map_options says what each is.
struct TensorMapOptions {
  size_t swizzle_bytes = 0;
  size_t l2_promotion_bytes = 0;
  Dims steps = {};
  bool read_only = false;
  bool nan_fill = false;
};

// An argument for a CUtensorMap, which keeps its memory alive. tensor_map.h has the rules.
class TensorMap : public Handle<cupola_tensor_map, cupola_tensor_map_release> {
 public:
  using Handle::Handle;

  static TensorMap from_array(const Array& array, const Dims& box, const TensorMapOptions& options = {}) {
    const cupola_tensor_map_options raw = to_raw(options);
    return TensorMap(internal::get<cupola_tensor_map>(cupola_tensor_map_from_array, array.stream().get(),
                                                      array.get(), box.data(), box.size(), &raw));
  }

  // Of a Buffer or a Slice. With no `strides` it is row-major.
  template <class Source>
  static TensorMap from_slice(Source&& source, const Dims& shape, const Dims& strides, const Dims& box,
                              const TensorMapOptions& options = {}) {
    if (box.size() != shape.size() || (strides.size() != 0 && strides.size() != shape.size()))
      throw Error(CUPOLA_ERROR_INVALID_VALUE,
                  "tensor map: the shape, the strides and the box must have one length");
    const cupola_slice slice = internal::lower(source);
    const cupola_tensor_map_options raw = to_raw(options);
    return TensorMap(internal::get<cupola_tensor_map>(cupola_tensor_map_from_slice, &slice, shape.data(),
                                                      strides.size() != 0 ? strides.data() : nullptr,
                                                      box.data(), shape.size(), &raw));
  }

 private:
  static cupola_tensor_map_options to_raw(const TensorMapOptions& options) noexcept {
    return {sizeof(cupola_tensor_map_options),
            options.steps.data(),
            options.steps.size(),
            options.swizzle_bytes,
            options.l2_promotion_bytes,
            (options.read_only ? uint64_t{CUPOLA_TENSOR_MAP_READ_ONLY} : 0) |
                (options.nan_fill ? uint64_t{CUPOLA_TENSOR_MAP_NAN_FILL} : 0)};
  }
};

template <>
struct PassAs<TensorMap> {
  static cupola_arg convert(const TensorMap& map) noexcept { return cupola_arg_tensor_map(map.get()); }
};

}  // namespace cpp
}  // namespace cupola

#endif
