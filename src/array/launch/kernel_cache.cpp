#include "array/launch/kernel_cache.h"

#include "array/source/generate.h"
#include "array/source/profiling.h"
#include "base/thread_pool.h"
#include "compile/compile.h"

namespace cupola::array {
namespace {

// Past this, all are dropped. The cache on disk still has what was compiled.
constexpr size_t kMaxKernels = 2048;

using BinaryPtr = std::shared_ptr<const backend::Binary>;

BinaryPtr build(Context& context, backend::CompileRequest request) {
  const Compiled compiled = cupola::compile(context.device().backend().compiler(), std::move(request));
  context.count_compile(compiled.from_cache);
  return compiled.binary;
}

std::vector<BinaryPtr> build_side_by_side(Context& context, std::span<const KernelSource> sources) {
  std::vector<BinaryPtr> binaries(sources.size());
  run_side_by_side(sources.size(), [&](size_t index) {
    backend::CompileRequest request = request_for(sources[index].text);
    keep_source(sources[index].name, request);
    binaries[index] = build(context, std::move(request));
  });
  return binaries;
}

}  // namespace

std::optional<CompiledKernel> KernelCache::find(const std::string& text) {
  const Digest key = digest_of(text);
  const std::scoped_lock lock(mutex_);
  const auto known = kernels_.find(key);
  return known != kernels_.end() ? std::optional(known->second) : std::nullopt;
}

void KernelCache::add(Context& context, std::span<const KernelSource> sources) {
  if (sources.empty()) return;
  Device& device = context.device();
  Kernels fresh;
  for (size_t index = 0; const BinaryPtr& binary : build_side_by_side(context, sources)) {
    const auto& [name, text] = sources[index++];
    auto program = std::make_shared<LoadedProgram>(device, device.backend().load(*binary));
    const backend::Function& function = (*program)->function(name);
    fresh[digest_of(text)] = {std::move(program), &function, device.backend().faults().intern(name)};
  }
  // Whatever is dropped ends up in `fresh`, and so is unloaded with no lock held.
  const std::scoped_lock lock(mutex_);
  if (kernels_.size() < kMaxKernels) return kernels_.merge(fresh);
  kernels_.swap(fresh);
  ++generation_;
}

void KernelCache::check(Context& context, const ElementOp& op) {
  if (const std::scoped_lock lock(mutex_); checked_ops_.contains(op.identity)) return;
  build(context, request_to_check(op));
  const std::scoped_lock lock(mutex_);
  if (checked_ops_.size() >= kMaxKernels) checked_ops_.clear();
  checked_ops_.insert(op.identity);
}

}  // namespace cupola::array
