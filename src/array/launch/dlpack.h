#pragma once

#include <cupola/dlpack.h>

#include "array/launch/array.h"
#include "runtime/stream.h"

// DLPack 1.x's layout, declared here because distributions still ship a header that predates it.
struct DLManagedTensorVersioned {
  uint32_t major;
  uint32_t minor;
  void* manager;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;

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

namespace cupola::array {

DLManagedTensorVersioned* to_dlpack(Stream& stream, const Array& array);

// Gives the array's handle. Only then does the array own the tensor.
cupola_array from_dlpack(Stream& stream, DLManagedTensorVersioned& tensor);

}  // namespace cupola::array
