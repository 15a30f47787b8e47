#pragma once

#include <array>

#include "backend/cuda/driver_api.h"
#include "backend/program.h"
#include "base/immovable.h"

namespace cupola::cuda {

inline FunctionHandle handle_of(const backend::Function& function) {
  return static_cast<FunctionHandle>(function.native());
}

// A launch's parameters as one packed buffer, which the driver takes faster than a pointer to each.
class PackedParams : Immovable {
 public:
  explicit PackedParams(std::span<const std::byte> params)
      : size_(params.size()),
        extra_{backend::pointer_to(kLaunchBufferPointer), const_cast<std::byte*>(params.data()),
               backend::pointer_to(kLaunchBufferSize), &size_, nullptr} {}

  void** extra() { return size_ > 0 ? extra_.data() : nullptr; }

 private:
  size_t size_;
  std::array<void*, 5> extra_;
};

}  // namespace cupola::cuda
