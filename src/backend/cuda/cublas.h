#pragma once

#include <memory>
#include <mutex>

#include "backend/command.h"
#include "backend/cuda/primary_context.h"
#include "backend/dependency.h"

namespace cupola::cuda {

// One device's use of cuBLASLt, which is loaded when it is first asked for.
class Cublas : Immovable {
 public:
  explicit Cublas(const PrimaryContext& context);
  ~Cublas();

  // False too where there is no usable cuBLASLt.
  bool multiplies(cupola_type type);
  void multiply(const backend::Gemm& gemm, StreamHandle stream);

 private:
  class Library;

  const PrimaryContext& context_;
  std::mutex mutex_;
  bool searched_ = false;
  std::unique_ptr<Library> library_;
};

// The cuBLASLt that would be tried first under such a driver. It needs no GPU.
backend::Dependency choose_cublas(int driver_major);

}  // namespace cupola::cuda
