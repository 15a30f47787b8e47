#pragma once

#include "backend/cuda/cublas.h"

namespace cupola::cuda {

// One device's use of NVIDIA's libraries: it hands each routine to the one that has it.
class Libraries : Immovable {
 public:
  Libraries(const PrimaryContext& context, CompileTarget target) : cublas_(context, target) {}

  bool has(const backend::Routine& routine) {
    return std::visit([this](const auto& each) { return this->library_for(each).supports(each); }, routine);
  }
  void call(const backend::LibraryCall& call, StreamHandle stream) {
    std::visit([&](const auto& each) { this->library_for(each).run(each, call, stream); }, call.routine);
  }

 private:
  Cublas& library_for(const backend::Gemm& /*gemm*/) { return cublas_; }

  Cublas cublas_;
};

}  // namespace cupola::cuda
