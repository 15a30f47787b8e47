#pragma once

#include <memory>
#include <mutex>

#include "backend/command.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/primary_context.h"

namespace cupola::cuda {

// One device's use of cuSOLVER, which is loaded when it is first asked for.
class Cusolver : Immovable {
 public:
  Cusolver(const PrimaryContext& context, CompileTarget target);
  ~Cusolver();

  // As Device::prepare.
  template <class Routine>
  size_t prepare(const Routine& routine);
  template <class Routine>
  void run(const Routine& routine, const backend::LibraryCall& call, StreamHandle stream);

 private:
  class Library;

  const PrimaryContext& context_;
  const CompileTarget target_;
  std::mutex mutex_;
  std::unique_ptr<Library> library_;
};

// The cuSOLVER that would be tried first for such a driver and GPU. It needs neither.
backend::Dependency choose_cusolver(CompileTarget target);

}  // namespace cupola::cuda
