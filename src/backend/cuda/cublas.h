#pragma once

#include <memory>
#include <mutex>

#include "backend/command.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/primary_context.h"
#include "backend/dependency.h"

namespace cupola::cuda {

// One device's use of cuBLASLt, which is loaded when it is first asked for.
class Cublas : Immovable {
 public:
  Cublas(const PrimaryContext& context, CompileTarget target);
  ~Cublas();

  // False too where there is no usable cuBLASLt.
  bool supports(cupola_type type);
  void run(const backend::Gemm& gemm, const backend::LibraryCall& call, StreamHandle stream);

 private:
  class Library;

  const PrimaryContext& context_;
  const CompileTarget target_;
  std::mutex mutex_;
  bool searched_ = false;
  std::unique_ptr<Library> library_;
};

// The cuBLASLt that would be tried first for such a driver and GPU. It needs neither.
backend::Dependency choose_cublas(CompileTarget target);

}  // namespace cupola::cuda
