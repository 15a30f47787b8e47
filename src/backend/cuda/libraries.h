#pragma once

#include "backend/cuda/cublas.h"
#include "backend/cuda/cufft.h"
#include "backend/cuda/cusolver.h"

namespace cupola::cuda {

// One device's use of NVIDIA's libraries: it hands each routine to the one that has it.
class Libraries : Immovable {
 public:
  Libraries(const PrimaryContext& context, CompileTarget target)
      : cublas_(context, target), cusolver_(context, target), cufft_(context, target) {}

  bool has_gemm(cupola_type type) { return cublas_.supports(type); }

  size_t prepare(const backend::NodeRoutine& routine) {
    const auto* fft = std::get_if<backend::Fft>(&routine);
    return fft != nullptr ? cufft_.prepare(*fft) : cusolver_.prepare(backend::to_routine(routine));
  }

  // Before a call is captured for a graph.
  void keep_for_graph(const backend::Routine& routine) {
    if (const auto* fft = std::get_if<backend::Fft>(&routine)) cufft_.prepare(*fft, true);
  }

  void call(const backend::LibraryCall& call, StreamHandle stream) {
    if (const auto* gemm = std::get_if<backend::Gemm>(&call.routine)) return cublas_.run(*gemm, call, stream);
    if (const auto* fft = std::get_if<backend::Fft>(&call.routine)) return cufft_.run(*fft, call, stream);
    cusolver_.run(call, stream);
  }

 private:
  Cublas cublas_;
  Cusolver cusolver_;
  Cufft cufft_;
};

}  // namespace cupola::cuda
