#pragma once

#include <memory>
#include <mutex>

#include "backend/command.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/primary_context.h"

namespace cupola::cuda {

// One device's use of cuFFT, which is loaded when it is first asked for. It keeps the latest plans.
class Cufft : Immovable {
 public:
  Cufft(const PrimaryContext& context, CompileTarget target);
  ~Cufft();

  // As Device::prepare. A graph reads a plan's tables at each replay, so one that `is_for_graph` is never
  // dropped.
  size_t prepare(const backend::Fft& routine, bool is_for_graph = false);
  void run(const backend::Fft& routine, const backend::LibraryCall& call, StreamHandle stream);

 private:
  class Library;

  const PrimaryContext& context_;
  const CompileTarget target_;
  std::mutex mutex_;
  std::unique_ptr<Library> library_;
};

}  // namespace cupola::cuda
