#include <cupola/array.h>
#include <cupola/dlpack.h>

#include "array/launch/deferral/fusion_scope.h"
#include "array/launch/operations/dlpack.h"
#include "array/launch/operations/transfers.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_array_release(cupola_array array) { return release_handle<ArrayArgument>(array); }

cupola_status cupola_array_get_info(cupola_array array, cupola_array_info* info) {
  return produce_struct(info, [&] { return Arrays()(array).info(); });
}

cupola_status cupola_array_eval(cupola_stream stream, cupola_array array) {
  return guarded([&] {
    on_stream(stream,
              [&](Session& session, Arrays& arrays) { session.use(arrays(array), CUPOLA_ACCESS_READ); });
  });
}

cupola_status cupola_array_eval_all(cupola_stream stream, const cupola_array* arrays, size_t count) {
  return guarded([&] {
    on_stream(stream, [&](Session& session, Arrays& pinned) {
      std::vector<const Array*> all;
      for (cupola_array handle : require_array(arrays, count, "arrays")) all.push_back(&pinned(handle));
      session.use_together(all);
    });
  });
}

cupola_status cupola_array_download(cupola_stream stream, void* destination, size_t size,
                                    cupola_array array) {
  return guarded([&] {
    array::download(*lookup<Stream>(stream), require_bytes(destination, size, "destination"),
                    Arrays()(array));
  });
}

cupola_status cupola_array_get_slice(cupola_stream stream, cupola_array array, cupola_slice* out) {
  return produce(out, [&] { return Arrays()(array).slice(*lookup<Stream>(stream)); });
}

cupola_status cupola_array_explain(cupola_stream stream, cupola_array array, const char** out) {
  return produce(out, [&] { return Arrays()(array).explain(*lookup<Stream>(stream)); });
}

cupola_status cupola_type_promote(cupola_type a, cupola_type b, cupola_type* out) {
  return produce(out, [&] {
    return array::common_type("promote", array::element_type("promote", a), array::element_type("promote", b))
        .id();
  });
}

cupola_status cupola_type_promote_all(const cupola_type* types, size_t count, cupola_type_kind constant_kind,
                                      cupola_type* out) {
  return produce(out, [&] {
    if (constant_kind != 0 && constant_kind != CUPOLA_KIND_SIGNED && constant_kind != CUPOLA_KIND_FLOAT &&
        constant_kind != CUPOLA_KIND_COMPLEX)
      fail(CUPOLA_ERROR_INVALID_VALUE, "promote: ", constant_kind, " is not the kind of a constant");
    std::vector<Type> given;
    for (const cupola_type type : require_array(types, count, "types"))
      given.push_back(array::element_type("promote", type));
    return array::common_type("promote", given, constant_kind).id();
  });
}

cupola_status cupola_context_set_fusion(cupola_context context, int32_t enabled) {
  return guarded([&] { lookup<Context>(context)->set_fusion(enabled != 0); });
}

cupola_status cupola_context_get_fusion(cupola_context context, int32_t* enabled) {
  return produce(enabled, [&] { return lookup<Context>(context)->fuses(); });
}

cupola_status cupola_fusion_begin(void) {
  return guarded([] { array::begin_fusion(); });
}
cupola_status cupola_fusion_end(void) {
  return guarded([] { array::end_fusion(); });
}
cupola_status cupola_fusion_set_task(uint64_t task) {
  return guarded([&] { array::set_fusion_task(task); });
}

cupola_status cupola_array_to_dlpack(cupola_stream stream, cupola_array array,
                                     DLManagedTensorVersioned** out) {
  return produce(out, [&] { return array::to_dlpack(*lookup<Stream>(stream), Arrays()(array)); });
}

cupola_status cupola_array_from_dlpack(cupola_stream stream, DLManagedTensorVersioned* tensor,
                                       cupola_array* out) {
  return produce(out, [&] { return array::from_dlpack(*lookup<Stream>(stream), require(tensor, "tensor")); });
}

cupola_status cupola_array_to_dlpack_unversioned(cupola_stream stream, cupola_array array,
                                                 DLManagedTensor** out) {
  return produce(out, [&] { return array::to_unversioned_dlpack(*lookup<Stream>(stream), Arrays()(array)); });
}

cupola_status cupola_array_from_dlpack_unversioned(cupola_stream stream, DLManagedTensor* tensor,
                                                   cupola_array* out) {
  return produce(out, [&] { return array::from_dlpack(*lookup<Stream>(stream), require(tensor, "tensor")); });
}
