#pragma once

#include <memory>
#include <mutex>

#include "backend/command.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/primary_context.h"

namespace cupola::cuda {

// One device's use of cuSOLVER, which is loaded when it is first asked for. Each routine is a Factorization.
//
// For a Cholesky or an Lu of many small matrices, the workspace starts with the address of each matrix that
// it works on, and then that of each solution. The caller has written those.
class Cusolver : Immovable {
 public:
  Cusolver(const PrimaryContext& context, CompileTarget target);
  ~Cusolver();

  // As Device::prepare.
  size_t prepare(const backend::Routine& routine);
  void run(const backend::LibraryCall& call, StreamHandle stream);

 private:
  class Library;

  const PrimaryContext& context_;
  const CompileTarget target_;
  std::mutex mutex_;
  std::unique_ptr<Library> library_;
};

}  // namespace cupola::cuda
