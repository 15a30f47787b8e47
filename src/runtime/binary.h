#pragma once

#include <cupola/binary.h>

#include "backend/architecture.h"
#include "compile/options.h"
#include "params/signature.h"
#include "runtime/name_index.h"

namespace cupola {

// What the compiler made for a GPU's architecture. No device has loaded it.
class Binary : Immovable {
 public:
  using Handle = cupola_binary;
  static constexpr HandleKind kHandleKind = HandleKind::binary;

  static std::shared_ptr<Binary> compile(backend::Architecture& architecture, CompileJob job);

  Binary(std::shared_ptr<const backend::Binary> compiled, backend::Architecture::Report report)
      : compiled_(std::move(compiled)), report_(std::move(report)), kernels_(compiled_->kernels, "kernel") {}

  cupola_binary_info info() const;
  cupola_kernel_info kernel_info(size_t index) const;
  std::shared_ptr<Signature> signature(size_t index) const;

 private:
  const NameIndex::Entry& kernel(size_t index) const;

  const std::shared_ptr<const backend::Binary> compiled_;
  const backend::Architecture::Report report_;
  const NameIndex kernels_;
};

}  // namespace cupola
