#include "runtime/tensor_map.h"

#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_tensor_map_from_slice(const cupola_slice* slice, const int64_t* shape,
                                           const int64_t* strides, const int64_t* box, size_t rank,
                                           const cupola_tensor_map_options* options, cupola_tensor_map* out) {
  return produce(out, [&] {
    return publish(TensorMap::from_slice(require(slice, "slice"), require_array(shape, rank, "shape"),
                                         {strides, strides != nullptr ? rank : 0},
                                         require_array(box, rank, "box"), read_options(options)));
  });
}

cupola_status cupola_tensor_map_from_array(cupola_stream stream, cupola_array array, const int64_t* box,
                                           size_t rank, const cupola_tensor_map_options* options,
                                           cupola_tensor_map* out) {
  return produce(out, [&] {
    Arrays arrays;
    const Array& source = arrays(array);
    const Pinned<Stream> on = lookup<Stream>(stream);
    on->device().require_same(source.storage().device, "the array");
    const auto [buffer, first] = source.place_with_strides(&*on);
    const TensorMap::Tensor tensor{buffer,         first.address,           source.type(),
                                   source.shape(), source.layout().strides, first.read_only};
    return publish(
        std::make_shared<TensorMap>(tensor, require_array(box, rank, "box"), read_options(options)));
  });
}

cupola_status cupola_tensor_map_release(cupola_tensor_map map) { return release_handle<TensorMap>(map); }
