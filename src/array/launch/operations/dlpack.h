#pragma once

#include <cupola/dlpack.h>

#include "array/launch/array.h"
#include "runtime/stream.h"

// DLPack 1.x's layouts, declared here because distributions still ship a header that predates it.
struct DLTensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  uint8_t type_code;
  uint8_t type_bits;
  uint16_t type_lanes;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct DLManagedTensorVersioned {
  uint32_t major;
  uint32_t minor;
  void* manager;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  DLTensor tensor;
};

struct DLManagedTensor {
  DLTensor tensor;
  void* manager;
  void (*deleter)(DLManagedTensor*);
};

namespace cupola::array {

DLManagedTensorVersioned* to_dlpack(Stream& stream, const Array& array);
DLManagedTensor* to_unversioned_dlpack(Stream& stream, const Array& array);

// These give the array's handle. Only then does the array own the tensor.
cupola_array from_dlpack(Stream& stream, DLManagedTensorVersioned& managed);
cupola_array from_dlpack(Stream& stream, DLManagedTensor& managed);

}  // namespace cupola::array
