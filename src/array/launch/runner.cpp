#include "array/launch/runner.h"

#include <cstring>

#include "array/launch/memory.h"
#include "runtime/checking/checks.h"

namespace cupola::array {

void Runner::run(const std::shared_ptr<Node>& root) {
  if (root->count() == 0) {
    auto buffer = allocate(0);
    return Memory::of(*buffer).attach(root, buffer, 0);
  }
  expression_.assign(*root);
  const Program& program = engine_.programs.find(*stream_.context(), expression_);
  for (size_t term = 0; term < expression_.root(); ++term) {
    Node& node = expression_.node(term);
    node.was_computed |= node.held;
  }
  // A step's node lives until then, because the later steps that need it are still pending.
  for (const CompiledStep& step : program) run(step, expression_.node(step.term).shared_from_this());
}

std::shared_ptr<Buffer> Runner::allocate(size_t size) {
  if (captured_ != nullptr) return captured_->allocate(stream_, size);
  return Buffer::create(stream_, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
}

void Runner::run(const CompiledStep& step, const std::shared_ptr<Node>& node) {
  const bool is_write = node->kind == NodeKind::write;
  const Node& written = expression_.node(step.written);
  Resources resources{.output = is_write ? written.buffer : allocate(node->size_in_bytes())};
  resources.output_address = is_write ? written.address : resources.output->address();
  Memory& memory = Memory::of(*resources.output);

  held_.clear();
  if (step.scratch_bytes > 0) prepare_scratch(step, resources);
  for (const size_t term : step.reads) use(expression_.node(term).buffer, CUPOLA_ACCESS_READ);
  use(resources.output, CUPOLA_ACCESS_WRITE);

  std::vector<std::byte>& params = engine_.params;
  params = step.params;
  for (const Patch& patch : step.patches)
    marshalling::store(&params[patch.offset], resolve(patch, step, resources), patch.size);

  // A write that was queued must not be reported as failed, so what can fail comes first.
  size_t new_doubts = resources.checks.size();
  for (const size_t term : step.reads) new_doubts += Memory::of(expression_.node(term)).doubts.size();
  if (new_doubts > 0) memory.doubts.make_room(new_doubts);

  if (step.gemms.empty())
    submit(backend::Launch{step.kernel.function, step.shape, params}, step.kernel, resources);
  for (backend::Gemm gemm : step.gemms) {
    gemm.lhs.address += expression_.node(step.reads[0]).address;
    gemm.rhs.address += expression_.node(step.reads[1]).address;
    gemm.out += resources.output_address;
    gemm.workspace = resources.scratch->address();
    submit(gemm, step.kernel, resources);
  }
  if (resources.done != nullptr && !quietly([&] { engine_.report_slots.record(*resources.done, stream_); }))
    stream_.queue().synchronize();

  const bool lasting = !is_write || memory.is_being_assembled;
  for (const size_t term : step.reads) memory.doubts.add(Memory::of(expression_.node(term)).doubts, lasting);
  for (const std::shared_ptr<IndexCheck>& check : resources.checks) memory.doubts.add(check, lasting);
  if (!is_write) memory.attach(node, std::move(resources.output), resources.output_address);
}

void Runner::prepare_scratch(const CompiledStep& step, Resources& resources) {
  resources.scratch =
      captured_ != nullptr ? captured_->scratch(stream_, step.scratch_bytes) : allocate(step.scratch_bytes);
  resources.counters = resources.scratch->address();
  if (captured_ != nullptr) held_.push_back({resources.scratch, CUPOLA_ACCESS_WRITE});
  if (step.zeroed_bytes == 0) return;

  // A graph may be replayed on any stream, so it clears counters of its own.
  if (step.shape.grid[1] > 1 && step.zeroed_bytes <= Counters::kBytes && captured_ == nullptr) {
    if (const auto kept = engine_.counters.of(stream_)) {
      resources.counters = *kept;
      return;
    }
  }
  submit(backend::Fill{.destination = resources.counters,
                       .count = step.zeroed_bytes / sizeof(uint32_t),
                       .width = sizeof(uint32_t)},
         {}, resources);
}

uint64_t Runner::resolve(const Patch& patch, const CompiledStep& step, Resources& resources) {
  const Node& node = expression_.node(patch.term);
  const auto displacement = static_cast<uint64_t>(patch.displacement);
  switch (patch.source) {
    case Patch::Source::address:
      return (patch.term == step.written ? resources.output_address : node.address) + displacement;
    case Patch::Source::bits: return node.bits;
    case Patch::Source::scratch:
      return displacement == 0 ? resources.counters : resources.scratch->address() + displacement;
    case Patch::Source::report: break;
  }
  if (resources.done == nullptr && captured_ == nullptr) resources.done = engine_.report_slots.new_end();
  const std::string_view operation = node.kind == NodeKind::write ? "put" : "take";
  return resources.checks
      .emplace_back(std::make_shared<IndexCheck>(engine_.report_slots, operation, node.indexed[displacement],
                                                 resources.done))
      ->slot();
}

void Runner::use(const std::shared_ptr<Buffer>& buffer, cupola_access access) {
  Memory& memory = Memory::of(*buffer);
  if (captured_ != nullptr) {
    memory.is_exposed = true;
    return held_.push_back({buffer, access});
  }
  touched_shared_memory_ |= memory.is_shared();
  memory.order(stream_, access);
  buffer->note_use(stream_);
}

template <class Command>
void Runner::submit(const Command& command, const CompiledKernel& kernel, const Resources& resources) {
  if (captured_ != nullptr) {
    Step step{.command = command, .buffers = held_, .program = kernel.program, .generated_name = kernel.name};
    if constexpr (std::is_same_v<Command, backend::Launch>)
      step.params.assign(command.params.begin(), command.params.end());
    if (!resources.checks.empty())
      step.keepsake = std::make_shared<std::vector<std::shared_ptr<IndexCheck>>>(resources.checks);
    return stream_.append(std::move(step));
  }
  if (kernel.program != nullptr) kernel.program->note_use(stream_.timeline());
  if (kernel.name != nullptr) stream_.device().backend().faults().note_launch(kernel.name);
  stream_.queue().submit(command);
  if (kernel.name == nullptr) return;
  stream_.context()->count_launches(1);
  if (stream_.device().is_checking()) checking::wait_for_kernel(stream_, kernel.name);
}

}  // namespace cupola::array
