#include "array/launch/runner.h"

#include <algorithm>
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
  return Buffer::allocate(stream_, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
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

  const auto has_doubts = [&](size_t term) { return !Memory::of(expression_.node(term)).doubts.empty(); };
  if (captured_ != nullptr) {
    record(step, resources);
  } else if (!resources.slots.empty() || !memory.doubts.empty() ||
             std::ranges::any_of(step.reads, has_doubts)) {
    launch_with_doubts(step, resources);
  } else {
    launch(step, resources);
  }
  if (is_write) return;
  memory.attach(node, std::move(resources.output), resources.output_address);
  if (node->held && !node->readers.empty()) engine_.inputs.note(node);
}

void Runner::launch(const CompiledStep& step, const Resources& resources) {
  if (step.gemms.empty())
    submit(backend::Launch{step.kernel.function, step.shape, engine_.params}, step.kernel, resources);
  for (backend::Gemm gemm : step.gemms) {
    gemm.lhs.address += expression_.node(step.reads[0]).address;
    gemm.rhs.address += expression_.node(step.reads[1]).address;
    gemm.out += resources.output_address;
    gemm.workspace = resources.scratch->address();
    submit(gemm, step.kernel, resources);
  }
}

// A write that was queued must not be reported as failed, so what can fail comes first.
void Runner::launch_with_doubts(const CompiledStep& step, const Resources& resources) {
  const std::shared_ptr<LaunchEnd> end = resources.slots.empty() ? nullptr : engine_.report_slots.new_end();
  std::vector<std::shared_ptr<IndexCheck>> checks;
  for (const std::shared_ptr<ReportSlot>& slot : resources.slots) {
    slot->latest_launch = end;
    checks.push_back(std::make_shared<IndexCheck>(slot));
  }
  const DataFlow flow = flow_of(step, resources);
  const Doubts doubts = flow.prepare(checks);
  launch(step, resources);
  if (end != nullptr && !quietly([&] { engine_.report_slots.record(*end, stream_); }))
    stream_.queue().synchronize();
  flow.commit(doubts);
}

void Runner::record(const CompiledStep& step, Resources& resources) {
  resources.notes = std::make_shared<RecordedFlow>(RecordedFlow{flow_of(step, resources)});
  for (const std::shared_ptr<ReportSlot>& slot : resources.slots) resources.notes->checks.push_back({slot});
  for (const Patch& patch : step.patches) {
    if (patch.source == Patch::Source::bits && expression_.node(patch.term).is_unseeded)
      resources.seed_offsets.push_back(patch.offset);
  }
  launch(step, resources);
}

DataFlow Runner::flow_of(const CompiledStep& step, const Resources& resources) const {
  DataFlow flow{.target = &Memory::of(*resources.output)};
  for (const size_t term : step.reads) {
    Memory& memory = Memory::of(expression_.node(term));
    if (captured_ != nullptr || !memory.doubts.empty()) flow.reads.push_back({&memory, region_read(term)});
  }
  const Node& node = expression_.node(step.term);
  if (node.kind != NodeKind::write) {
    flow.written = {.end = node.size_in_bytes()};
    return flow;
  }
  const auto& [target, layout] = node.operands[0];
  flow.written = node.indexed.empty() ? Region::of(*target, layout) : Region::of(*target);
  flow.effect = node.indexed.empty() ? DataFlow::Effect::overwrites : DataFlow::Effect::changes;
  return flow;
}

// What all the pending nodes view of a term that is in memory.
Region Runner::region_read(size_t term) const {
  const Node& source = expression_.node(term);
  Region region;
  for (size_t later = term + 1; later < expression_.size(); ++later) {
    const Node& reader = expression_.node(later);
    for (size_t i = reader.kind == NodeKind::write ? 1 : 0; i < reader.operands.size(); ++i) {
      if (reader.operands[i].node.get() != &source) continue;
      const bool is_indexed = reader.kind == NodeKind::gather && i == 0;
      region.add(is_indexed ? Region::of(source) : Region::of(source, reader.operands[i].layout));
    }
  }
  return region;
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
  return resources.slots
      .emplace_back(std::make_shared<ReportSlot>(engine_.report_slots, node.indexed[displacement],
                                                 node.kind == NodeKind::write))
      ->address();
}

void Runner::use(const std::shared_ptr<Buffer>& buffer, cupola_access access) {
  Memory& memory = Memory::of(*buffer);
  if (access == CUPOLA_ACCESS_WRITE) buffer->count_as_written();
  if (captured_ != nullptr) {
    memory.is_in_graph = true;
    return held_.push_back({buffer, access});
  }
  memory.require_value();
  touched_shared_memory_ |= memory.is_shared();
  memory.order(stream_, access);
  buffer->note_use(stream_);
}

template <class Command>
void Runner::submit(const Command& command, const CompiledKernel& kernel, const Resources& resources) {
  if (captured_ != nullptr) {
    Step step{.command = command,
              .buffers = held_,
              .program = kernel.program,
              .generated_name = kernel.name,
              .array_notes = resources.notes,
              .checks_indices = !resources.slots.empty(),
              .seed_offsets = resources.seed_offsets};
    if constexpr (std::is_same_v<Command, backend::Launch>)
      step.params.assign(command.params.begin(), command.params.end());
    if (step.checks_indices) step.keepsake = resources.notes;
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
