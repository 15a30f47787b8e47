// Plans, compiled and ready to launch. The Engine's lock guards them.
#pragma once

#include "array/launch/kernel_cache.h"
#include "array/source/generate.h"

namespace cupola::array {

struct CompiledLaunch {
  CompiledKernel kernel;
  std::vector<size_t> reads;  // the terms that it loads
  backend::LaunchShape shape{};
  std::vector<std::byte> params;
  std::vector<Patch> patches;
  size_t zeroed_bytes = 0;
  size_t scratch_bytes = 0;
  // In place of a kernel. Their addresses are offsets from those of `reads`, and from that of the step's
  // term.
  std::vector<backend::LibraryCall> calls;
  // Which of their scalars to multiply by a constant, and the term of that.
  std::vector<std::pair<size_t, size_t>> scales;
};

struct CompiledStep {
  std::vector<size_t> terms;  // that it evaluates
  std::vector<CompiledLaunch> launches;
};

struct CompiledPlan {
  std::vector<CompiledStep> steps;
  std::vector<int64_t> origins;  // of each term, in the expression that it was made for
};

// Thrown to drop the Engine's lock: Session::attempt compiles what is `missing`, and starts its action again.
// It is no std::exception, so that no handler for errors takes it.
struct Restart {
  std::vector<KernelSource> missing;
};

Target target_for(Context& context, const Expression& expression);

// One device's plans, by the digest of their expression. What it gives is valid until the next `add`.
class PlanCache : Immovable {
 public:
  explicit PlanCache(KernelCache& kernels) : kernels_(kernels) {}

  // Null if there is none.
  const CompiledPlan* find(Context& context, Expression& expression) const;
  // Plans it, and keeps nothing. The kernels that have yet to be compiled are added to `missing`.
  CompiledPlan prepare(Context& context, const Expression& expression, std::vector<KernelSource>& missing);
  // Throws Restart unless each of the plan's kernels has been compiled.
  const CompiledPlan& add(Context& context, Expression& expression);
  // For the caller to count the plans that add optional results to this expression.
  size_t& mixes_of(Context& context, Expression& expression);

 private:
  KernelCache& kernels_;
  uint64_t generation_ = 0;  // of the kernels that the plans keep loaded
  std::unordered_map<Digest, CompiledPlan, DigestHash> plans_;
  std::unordered_map<Digest, size_t, DigestHash> mixes_;
};

}  // namespace cupola::array
