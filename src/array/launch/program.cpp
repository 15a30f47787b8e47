#include "array/launch/program.h"

#include "array/source/profiling.h"
#include "base/log.h"
#include "compile/compile.h"

namespace cupola::array {
namespace {

// Past these, all are dropped. The kernel cache still has what was compiled.
constexpr size_t kMaxPrograms = 8192;
constexpr size_t kMaxKernels = 2048;

std::shared_ptr<const backend::Binary> build(Context& context, backend::CompileRequest request) {
  const Compiled compiled = cupola::compile(context.device().backend().compiler(), std::move(request));
  context.count_compile(compiled.from_cache);
  return compiled.binary;
}

}  // namespace

Target target_for(Context& context, const Expression& expression) {
  Device& device = context.device();
  if (const int planned = context.planned_multiprocessors(); planned != 0) return {true, planned};
  Target target{device.is_gpu(), device.info().multiprocessor_count};
  for (size_t term = 0; term < expression.size(); ++term) {
    const Node& node = expression.node(term);
    if (node.kind == NodeKind::matmul && device.backend().has_gemm(node.type.id()))
      target.gemm_types |= 1U << node.type.id();
  }
  return target;
}

const Program& Programs::find(Context& context, Expression& expression) {
  const Digest key = expression.digest(context.planned_multiprocessors());
  if (const auto known = programs_.find(key); known != programs_.end()) return known->second;

  if (programs_.size() >= kMaxPrograms || kernels_.size() >= kMaxKernels) programs_.clear();
  if (kernels_.size() >= kMaxKernels) kernels_.clear();
  Program program;
  for (const PlannedKernel& planned : plan(expression, target_for(context, expression)))
    program.push_back(compile(context, expression, planned));
  const Program& kept = programs_.emplace(key, std::move(program)).first->second;
  log(CUPOLA_LOG_DEBUG, "planned a new expression; its kernels: ", kept.size());
  return kept;
}

CompiledStep Programs::compile(Context& context, const Expression& expression, const PlannedKernel& planned) {
  const auto& [term, kernel, schedule] = planned;
  CompiledStep step{.term = term,
                    .written = kernel.store().term,
                    .shape = {schedule.grid, schedule.block},
                    .zeroed_bytes = schedule.zeroed_bytes,
                    .scratch_bytes = schedule.scratch_bytes,
                    .gemms = schedule.gemms};
  if (schedule.method == Method::library) {
    for (const ValueId factor : kernel.store().inputs) step.reads.push_back(kernel[factor].term);
    step.kernel.name = "cublasLtMatmul";
    return step;
  }
  for (const Value& value : kernel.values) {
    if (value.kind == ValueKind::load && std::ranges::count(step.reads, value.term) == 0)
      step.reads.push_back(value.term);
  }
  GeneratedKernel generated = generate(expression, planned);
  step.kernel = kernel_for(context, generated);
  step.params = std::move(generated.params);
  step.patches = std::move(generated.patches);
  return step;
}

const CompiledKernel& Programs::kernel_for(Context& context, const GeneratedKernel& generated) {
  const Digest key = digest_of(generated.text);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  Device& device = context.device();
  backend::CompileRequest request = request_for(generated.text);
  keep_source(generated.name, request);
  auto program =
      std::make_shared<LoadedProgram>(device, device.backend().load(*build(context, std::move(request))));
  const backend::Function& function = (*program)->function(generated.name);
  return kernels_
      .emplace(key, CompiledKernel{std::move(program), &function,
                                   device.backend().faults().intern(generated.name)})
      .first->second;
}

void Programs::check(Context& context, const ElementOp& op) {
  if (checked_ops_.contains(op.identity)) return;
  build(context, request_to_check(op));
  if (checked_ops_.size() == kMaxKernels) checked_ops_.clear();
  checked_ops_.insert(op.identity);
}

}  // namespace cupola::array
