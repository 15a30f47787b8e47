#pragma once

#include "backend/cuda/cublas.h"
#include "backend/cuda/cusolver.h"

namespace cupola::cuda {

// One device's use of NVIDIA's libraries: it hands each routine to the one that has it.
class Libraries : Immovable {
 public:
  Libraries(const PrimaryContext& context, CompileTarget target)
      : cublas_(context, target), cusolver_(context, target) {}

  bool has_gemm(cupola_type type) { return cublas_.supports(type); }
  size_t prepare(const backend::NodeRoutine& routine) {
    return std::visit([this](const auto& each) { return this->library_for(each).prepare(each); }, routine);
  }
  void call(const backend::LibraryCall& call, StreamHandle stream) {
    std::visit([&](const auto& each) { this->library_for(each).run(each, call, stream); }, call.routine);
  }

 private:
  Cublas& library_for(const backend::Gemm& /*routine*/) { return cublas_; }
  Cusolver& library_for(const backend::Cholesky& /*routine*/) { return cusolver_; }
  Cusolver& library_for(const backend::Eigh& /*routine*/) { return cusolver_; }

  Cublas cublas_;
  Cusolver cusolver_;
};

}  // namespace cupola::cuda
