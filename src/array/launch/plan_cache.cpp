#include "array/launch/plan_cache.h"

#include "array/source/routines.h"
#include "base/log.h"

namespace cupola::array {
namespace {

// Past this, all are dropped. A loop over `x[:i]` has a plan, of about a kilobyte, for each round.
constexpr size_t kMaxPlans = 32768;

std::vector<size_t> terms_loaded_by(std::span<const PlannedKernel> parts) {
  std::vector<size_t> terms;
  for (const auto& [kernel, schedule] : parts) {
    for (const Value& value : kernel.values) {
      if (value.kind == ValueKind::load && std::ranges::count(terms, value.term) == 0)
        terms.push_back(value.term);
    }
  }
  return terms;
}

// All but its kernel.
CompiledLaunch launch_of(GeneratedKernel& generated) {
  const auto& [kernel, schedule] = generated.parts[0];
  CompiledLaunch launch{.shape = {generated.grid, schedule.block},
                        .params = std::move(generated.params),
                        .patches = std::move(generated.patches),
                        .zeroed_bytes = schedule.zeroed_bytes,
                        .scratch_bytes = schedule.scratch_bytes,
                        .calls = schedule.calls};
  if (schedule.method != Method::library) {
    launch.reads = terms_loaded_by(generated.parts);
    return launch;
  }
  for (const ValueId factor : kernel[kernel.find(ValueKind::product)].inputs)
    launch.reads.push_back(kernel[factor].term);
  const Epilogue& epilogue = schedule.epilogue;
  if (epilogue.addend != kNoValue) launch.reads.push_back(kernel[epilogue.addend].term);
  for (size_t scalar = 0; const Epilogue::Scale& scale : {epilogue.product_scale, epilogue.addend_scale}) {
    if (scale.constant != kNoValue) launch.scales.emplace_back(scalar, kernel[scale.constant].term);
    ++scalar;
  }
  launch.kernel.name = backend::name_of(schedule.calls[0].routine);
  return launch;
}

CompiledLaunch launch_of_call(const Expression::Term& term) {
  const auto& [routine, offsets, workspace_bytes] = term.node->as<ops::Call>();
  backend::LibraryCall call{.routine = backend::to_routine(routine),
                            .outputs = {offsets.begin(), offsets.end()},
                            .workspace_size = workspace_bytes};
  for (const Operand& input : term.node->operands())
    call.inputs.push_back(input.type().bytes_for(static_cast<uint64_t>(input.layout.offset)));
  return {.kernel = {.name = backend::name_of(call.routine)},
          .reads = {term.inputs.begin(), term.inputs.end()},
          .scratch_bytes = workspace_bytes,
          .calls = {call}};
}

CompiledLaunch launch_of(RoutineKernel& own, const RoutineKernels& all, const Expression::Term& term) {
  return {.reads = {term.inputs.begin(), term.inputs.end()},
          .shape = {{own.blocks, 1, 1}, {own.threads, 1, 1}},
          .params = std::move(own.params.bytes),
          .patches = std::move(own.params.patches),
          .zeroed_bytes = &own == all.kernels.data() ? all.zeroed_bytes : 0,
          .scratch_bytes = all.scratch_bytes};
}

}  // namespace

Target target_for(Context& context, const Expression& expression) {
  Device& device = context.device();
  if (const int planned = context.planned_multiprocessors(); planned != 0) return {true, planned};
  Target target{device.is_gpu(), device.info().multiprocessor_count};
  for (size_t term = 0; term < expression.size(); ++term) {
    const Node& node = expression.node(term);
    if (node.is<ops::Matmul>() && device.backend().has_gemm(node.type.id()))
      target.gemm_types |= 1U << node.type.id();
  }
  return target;
}

const CompiledPlan* PlanCache::find(Context& context, Expression& expression) const {
  const auto known = plans_.find(expression.digest(context.planned_multiprocessors()));
  return known != plans_.end() ? &known->second : nullptr;
}

size_t& PlanCache::mixes_of(Context& context, Expression& expression) {
  if (mixes_.size() >= kMaxPlans) mixes_.clear();
  return mixes_[expression.digest(context.planned_multiprocessors())];
}

CompiledPlan PlanCache::prepare(Context& context, const Expression& expression,
                                std::vector<KernelSource>& missing) {
  CompiledPlan compiled;
  const auto with_kernel = [&](CompiledLaunch launch, std::string& name, std::string& text) {
    if (std::optional<CompiledKernel> kernel = kernels_.find(text)) {
      launch.kernel = std::move(*kernel);
    } else if (!text.empty() && std::ranges::count(missing, text, &KernelSource::text) == 0) {
      missing.push_back({std::move(name), std::move(text)});
    }
    return launch;
  };
  const Target target = target_for(context, expression);
  for (const PlannedStep& step : plan(expression, target)) {
    auto& launches = compiled.steps.emplace_back(CompiledStep{.terms = step.terms}).launches;
    for (GeneratedKernel& generated : generate(expression, step))
      launches.push_back(with_kernel(launch_of(generated), generated.name, generated.text));
    if (!step.kernels.empty()) continue;
    const Expression::Term& call = expression[step.terms[0]];
    RoutineKernels own = routine_kernels(expression, step.terms[0], target);
    for (RoutineKernel& kernel : own.kernels)
      launches.push_back(with_kernel(launch_of(kernel, own, call), kernel.name, kernel.text));
    if (!target.is_gpu || !has_own_kernels(call.node->as<ops::Call>().routine))
      launches.push_back(launch_of_call(call));
  }
  return compiled;
}

const CompiledPlan& PlanCache::add(Context& context, Expression& expression) {
  Restart restart;
  CompiledPlan compiled = prepare(context, expression, restart.missing);
  if (!restart.missing.empty()) throw Restart(std::move(restart));

  const uint64_t generation = kernels_.generation();
  if (std::exchange(generation_, generation) != generation) plans_.clear();
  log(CUPOLA_LOG_DEBUG, "planned a new expression; its kernels: ", compiled.steps.size());
  const Digest key = expression.digest(context.planned_multiprocessors());
  // A loop whose slices grow may have more plans than fit, and would find none again if the oldest went
  // first. So the new one's key picks the one to go, as if at random.
  for (size_t bucket = key[1] % plans_.bucket_count(); plans_.size() >= kMaxPlans;
       bucket = (bucket + 1) % plans_.bucket_count()) {
    if (plans_.bucket_size(bucket) > 0) plans_.erase(Digest(plans_.begin(bucket)->first));
  }
  for (size_t term = 0; term < expression.size(); ++term) compiled.origins.push_back(expression[term].origin);
  return plans_.emplace(key, std::move(compiled)).first->second;
}

}  // namespace cupola::array
