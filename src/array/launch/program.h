// Plans, compiled and ready to launch.
#pragma once

#include <set>
#include <unordered_map>

#include "array/source/generate.h"
#include "runtime/loaded_program.h"

namespace cupola::array {

struct CompiledKernel {
  std::shared_ptr<LoadedProgram> program;  // null for a library's product
  const backend::Function* function = nullptr;
  const char* name = nullptr;
};

struct CompiledStep {
  size_t term;                // that it evaluates
  size_t written;             // the same, but for a write's target
  std::vector<size_t> reads;  // the terms that it loads
  CompiledKernel kernel;
  backend::LaunchShape shape{};
  std::vector<std::byte> params;
  std::vector<Patch> patches;
  size_t zeroed_bytes = 0;
  size_t scratch_bytes = 0;
  std::vector<backend::Gemm> gemms;  // their factors are the terms that it reads
};

using Program = std::vector<CompiledStep>;

Target target_for(Context& context, const Expression& expression);

// One device's programs by the digest of their expression, and its kernels by their source.
class Programs : Immovable {
 public:
  // Valid until the next call.
  const Program& find(Context& context, Expression& expression);

  // Fails unless a user's operation compiles.
  void check(Context& context, const ElementOp& op);

 private:
  struct FirstWord {
    size_t operator()(const Digest& digest) const { return digest[0]; }
  };

  CompiledStep compile(Context& context, const Expression& expression, const PlannedKernel& planned);
  const CompiledKernel& kernel_for(Context& context, const GeneratedKernel& generated);

  std::unordered_map<Digest, Program, FirstWord> programs_;
  std::unordered_map<Digest, CompiledKernel, FirstWord> kernels_;
  std::set<Digest> checked_ops_;
};

}  // namespace cupola::array
