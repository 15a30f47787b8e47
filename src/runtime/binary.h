#pragma once

#include <cupola/binary.h>

#include "backend/architecture.h"
#include "compile/compile.h"
#include "compile/options.h"
#include "params/signature.h"
#include "runtime/name_index.h"

namespace cupola {

// Adds the architecture's flags to the job.
Compiled compile_for(backend::Architecture& architecture, CompileJob& job);

// A cubin or a bundle. No device has loaded it.
class Binary : Immovable {
 public:
  using Handle = cupola_binary;
  static constexpr HandleKind kHandleKind = HandleKind::binary;

  static std::shared_ptr<Binary> compile(backend::Architecture& architecture, CompileJob job);

  Binary(std::shared_ptr<const backend::Binary> compiled, backend::Architecture::Report report,
         std::vector<std::string> targets, const std::set<std::string>& headers);

  cupola_binary_info info() const;
  cupola_kernel_info kernel_info(size_t index) const;
  std::shared_ptr<Signature> signature(size_t index) const;

 private:
  const NameIndex::Entry& kernel(size_t index) const;

  const std::shared_ptr<const backend::Binary> compiled_;
  const backend::Architecture::Report report_;
  const NameIndex kernels_;
  const std::vector<std::string> targets_;
  const std::vector<std::string> headers_;
  std::vector<const char*> texts_;  // of both lists
};

}  // namespace cupola
