#pragma once

#include <set>
#include <unordered_map>

#include "array/graph/element_op.h"
#include "runtime/loaded_program.h"

namespace cupola::array {

struct KernelSource {
  std::string name;
  std::string text;
};

struct CompiledKernel {
  std::shared_ptr<LoadedProgram> program;  // null for a call of a library
  const backend::Function* function = nullptr;
  const char* name = nullptr;
};

struct DigestHash {
  size_t operator()(const Digest& digest) const { return digest[0]; }
};

// One device's generated kernels, by their text. It has a lock of its own, which no compile holds.
class KernelCache : Immovable {
 public:
  std::optional<CompiledKernel> find(const std::string& text);
  // Compiles them side by side, and loads them.
  void add(Context& context, std::span<const KernelSource> sources);
  // How often it has been full, and has dropped all its kernels.
  uint64_t generation() const { return generation_; }

  // Fails unless a user's operation compiles.
  void check(Context& context, const ElementOp& op);

 private:
  using Kernels = std::unordered_map<Digest, CompiledKernel, DigestHash>;

  std::mutex mutex_;
  Kernels kernels_;
  std::set<Digest> checked_ops_;
  std::atomic<uint64_t> generation_ = 0;
};

}  // namespace cupola::array
