#pragma once

#include <cupola/tensor_map.h>

#include "runtime/buffer.h"

namespace cupola {

class TensorMap : Immovable {
 public:
  using Handle = cupola_tensor_map;
  static constexpr HandleKind kHandleKind = HandleKind::tensor_map;

  // Elements of a buffer.
  struct Tensor {
    std::shared_ptr<Buffer> buffer;
    backend::Address address;
    Type type;
    std::span<const int64_t> shape;
    std::span<const int64_t> strides;  // empty for row-major
    bool read_only;
  };

  static std::shared_ptr<TensorMap> from_slice(const cupola_slice& slice, std::span<const int64_t> shape,
                                               std::span<const int64_t> strides, std::span<const int64_t> box,
                                               const cupola_tensor_map_options& options);
  // Fails with the engine's rule that is broken, since the driver would only say that a value is invalid.
  TensorMap(const Tensor& tensor, std::span<const int64_t> box, const cupola_tensor_map_options& options);

  const TensorMapBytes& bytes() const { return bytes_; }
  Type type() const { return type_; }
  const HeldBuffer& memory() const { return memory_; }
  // The bytes of that buffer from its first element to its last.
  uint64_t begin() const { return begin_; }
  uint64_t end() const { return end_; }

 private:
  Type type_;
  HeldBuffer memory_;
  uint64_t begin_;
  uint64_t end_;
  TensorMapBytes bytes_;
};

}  // namespace cupola
