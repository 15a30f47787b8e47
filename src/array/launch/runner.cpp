#include "array/launch/runner.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "array/launch/memory.h"
#include "runtime/checking/checks.h"

namespace cupola::array {
namespace {

double value_of_float(const Node& constant) {
  double value = 0;
  convert(Type(CUPOLA_F64), &value, constant.type, &constant.as<ops::Constant>().bits.value, 1);
  return value;
}

}  // namespace

// A node that is evaluated drops its operands. So from the first step on, the expression may name nodes that
// are gone, and only the terms of the present step are sure to be there.
void Runner::run(const CompiledPlan& plan) {
  planned_origins_ = plan.origins;
  for (size_t term = 0; term < expression_.required_size(); ++term) {
    Node& node = expression_.node(term);
    node.was_computed |= node.held && !expression_[term].is_root;
  }
  boost::container::small_vector<NodePtr, 4> nodes;
  for (const CompiledStep& step : plan.steps) {
    for (const size_t term : step.terms) nodes.push_back(expression_.node(term).shared_from_this());
  }
  for (NodePtr* next = nodes.data(); const CompiledStep& step : plan.steps) {
    run(step, {next, step.terms.size()});
    next += step.terms.size();
  }
}

std::shared_ptr<Buffer> Runner::allocate(size_t size) {
  if (captured_ == nullptr) return Buffer::allocate(stream_, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
  return captured_->allocate(stream_, size, [&](const Buffer& buffer) {
    return std::ranges::any_of(outputs_,
                               [&](const Output& output) { return output.buffer.get() == &buffer; });
  });
}

// It lets go of `nodes`, so that a temporary's memory is free again after its last reader's step.
void Runner::run(const CompiledStep& step, std::span<NodePtr> nodes) {
  if (nodes[0]->is<ops::Write>()) {
    const Node& target = *nodes[0]->operands()[0].node;
    outputs_.push_back({expression_[step.terms[0]].inputs[0], nodes[0].get(), target.buffer, target.address});
    return run(step.launches[0], true);
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    const std::shared_ptr<Buffer> buffer = allocate(nodes[i]->size_in_bytes());
    outputs_.push_back({step.terms[i], nodes[i].get(), buffer, buffer->address()});
  }
  for (const CompiledLaunch& launch : step.launches) run(launch, &launch == step.launches.data());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const NodePtr node = std::move(nodes[i]);
    Memory::of(*outputs_[i].buffer).attach(node, outputs_[i].buffer, outputs_[i].address);
    if (node->held && !node->readers.empty()) engine_.inputs.note(node);
  }
  outputs_.clear();
  scratch_ = nullptr;
}

void Runner::run(const CompiledLaunch& launch, bool is_first) {
  Resources resources;
  if (launch.scratch_bytes > 0) prepare_scratch(launch, resources);
  bool is_tainted = false;
  for (const size_t term : launch.reads) {
    use(expression_.node(term).buffer, CUPOLA_ACCESS_READ, resources);
    is_tainted |= !Memory::of(expression_.node(term)).taints.empty();
  }
  for (const Output& output : outputs_) {
    use(output.buffer, CUPOLA_ACCESS_WRITE, resources);
    is_tainted |= !Memory::of(*output.buffer).taints.empty();
  }

  std::vector<std::byte>& params = engine_.params;
  params = launch.params;
  for (const Patch& patch : launch.patches)
    marshalling::store(&params[patch.offset], resolve(patch, resources), patch.size);

  if (captured_ != nullptr) {
    record(launch, resources,
           trace() != nullptr ? std::vector<DataFlow>() : flows_of(launch, resources, is_first));
  } else if (is_tainted || !resources.slots.empty()) {
    submit_with_taints(launch, resources, flows_of(launch, resources, is_first));
  } else {
    submit_all(launch, resources);
  }
}

void Runner::submit_all(const CompiledLaunch& launch, const Resources& resources) {
  if (launch.calls.empty())
    submit(backend::Launch{launch.kernel.function, launch.shape, engine_.params}, launch.kernel, resources);
  for (backend::LibraryCall call : launch.calls) {
    for (size_t i = 0; i < call.inputs.size(); ++i)
      call.inputs[i] += expression_.node(launch.reads[i]).address + shift_of(launch.reads[i]);
    for (backend::Address& output : call.outputs) output += outputs_[0].address + shift_of(outputs_[0].term);
    for (const auto& [scalar, term] : launch.scales)
      call.scalars[scalar] *= value_of_float(expression_.node(term));
    if (call.workspace_size > 0) call.workspace = resources.scratch->address();
    submit(call, launch.kernel, resources);
  }
}

// A write that was queued must not be reported as failed, so what can fail comes first.
void Runner::submit_with_taints(const CompiledLaunch& launch, const Resources& resources,
                                std::span<const DataFlow> flows) {
  const std::shared_ptr<LaunchEnd> end = resources.slots.empty() ? nullptr : engine_.report_slots.new_end();
  std::vector<std::shared_ptr<IndexCheck>> checks;
  for (const std::shared_ptr<ReportSlot>& slot : resources.slots) {
    slot->latest_launch = end;
    checks.push_back(std::make_shared<IndexCheck>(slot));
  }
  std::vector<Taints> taints;
  for (const DataFlow& flow : flows) taints.push_back(flow.prepare(checks));
  submit_all(launch, resources);
  if (end != nullptr && !quietly([&] { engine_.report_slots.record(*end, stream_); }))
    stream_.queue().synchronize();
  for (size_t i = 0; i < flows.size(); ++i) flows[i].commit(taints[i]);
}

void Runner::record(const CompiledLaunch& launch, Resources& resources, std::vector<DataFlow> flows) {
  resources.notes = std::make_shared<RecordedFlow>(std::move(flows));
  for (const std::shared_ptr<ReportSlot>& slot : resources.slots) resources.notes->checks.push_back({slot});
  resources.notes->checks_indices = !resources.slots.empty();
  for (const Patch& patch : launch.patches) {
    if (trace() != nullptr) note_for_jit(patch, *resources.notes);
    if (patch.source != Patch::Source::bits) continue;
    const auto* random = std::get_if<ops::RandomBits>(&expression_.node(patch.term).operation());
    if (random != nullptr && random->advances.value) resources.notes->seed_offsets.push_back(patch.offset);
  }
  submit_all(launch, resources);
}

void Runner::note_for_jit(const Patch& patch, RecordedFlow& notes) const {
  if (patch.source == Patch::Source::address || patch.source == Patch::Source::scratch) {
    backend::Address address = 0;
    std::memcpy(&address, &engine_.params[patch.offset], sizeof address);
    const uint64_t shift = patch.source == Patch::Source::address ? shift_of(patch.term) : 0;
    notes.addresses.push_back({patch.offset, address - shift - static_cast<uint64_t>(patch.displacement)});
  } else if (patch.source == Patch::Source::bits) {
    const Node& node = expression_.node(patch.term);
    const auto* constant = std::get_if<ops::Constant>(&node.operation());
    if (constant != nullptr && constant->formula.value)
      notes.reals.push_back({patch.offset, *constant->formula.value, node.type.id()});
  }
}

// Each output has a flow of its own, so that a bad index spoils only the results that depend on it.
std::vector<DataFlow> Runner::flows_of(const CompiledLaunch& launch, const Resources& resources,
                                       bool is_first) const {
  std::vector<DataFlow> flows;
  for (const Output& output : outputs_) {
    const std::map<const Node*, Region> below = regions_read_by(*output.node);
    DataFlow& flow = flows.emplace_back(DataFlow{.target = &Memory::of(*output.buffer)});
    for (const size_t term : launch.reads) {
      Memory& memory = Memory::of(expression_.node(term));
      const auto read = below.find(&expression_.node(term));
      if (read != below.end() && (captured_ != nullptr || !memory.taints.empty()))
        flow.reads.push_back({&memory, read->second});
    }
    for (size_t slot = 0; slot < resources.slots.size(); ++slot) {
      if (below.contains(resources.slot_owners[slot])) flow.checks.push_back(slot);
    }

    const auto* write = std::get_if<ops::Write>(&output.node->operation());
    if (write == nullptr) {
      flow.written = {.end = output.node->size_in_bytes()};
      flow.effect = is_first ? DataFlow::Effect::creates : DataFlow::Effect::changes;
      continue;
    }
    const auto& [target, layout] = output.node->operands()[0];
    flow.written = write->axes.empty() ? Region::of(*target, layout) : Region::of(*target);
    flow.effect = write->axes.empty() ? DataFlow::Effect::overwrites : DataFlow::Effect::changes;
  }
  return flows;
}

void Runner::prepare_scratch(const CompiledLaunch& launch, Resources& resources) {
  if (scratch_ == nullptr || scratch_->info().size < launch.scratch_bytes)
    scratch_ = captured_ != nullptr ? captured_->scratch(stream_, launch.scratch_bytes)
                                    : allocate(launch.scratch_bytes);
  resources.scratch = scratch_;
  resources.counters = resources.scratch->address();
  if (captured_ != nullptr) resources.held.push_back({resources.scratch, CUPOLA_ACCESS_WRITE});
  if (launch.zeroed_bytes == 0) return;

  const bool are_counters = launch.shape.grid[1] > 1 && launch.zeroed_bytes <= Counters::kBytes;
  if (are_counters && trace() != nullptr) {
    resources.held.push_back({trace()->counters(stream_), CUPOLA_ACCESS_WRITE});
    resources.counters = resources.held.back().buffer->address();
    return;
  }
  // A graph may be replayed on any stream, so it clears counters of its own.
  if (are_counters && captured_ == nullptr) {
    if (const auto kept = engine_.counters.of(stream_)) {
      resources.counters = *kept;
      return;
    }
  }
  submit(backend::Fill{.destination = resources.counters,
                       .count = launch.zeroed_bytes / sizeof(uint32_t),
                       .width = sizeof(uint32_t)},
         {}, resources);
}

// How many bytes further into its memory a term's views are than those that were planned. It wraps if
// negative.
uint64_t Runner::shift_of(size_t term) const {
  const Type type = expression_.node(term).type;
  return type.bytes_for(static_cast<uint64_t>(expression_[term].origin)) -
         type.bytes_for(static_cast<uint64_t>(planned_origins_[term]));
}

uint64_t Runner::resolve(const Patch& patch, Resources& resources) {
  const auto displacement = static_cast<uint64_t>(patch.displacement);
  if (patch.source == Patch::Source::scratch)
    return displacement == 0 ? resources.counters : resources.scratch->address() + displacement;
  const Node& node = expression_.node(patch.term);
  if (patch.source == Patch::Source::address) {
    const auto output = std::ranges::find(outputs_, patch.term, &Output::term);
    return (output != outputs_.end() ? output->address : node.address) + shift_of(patch.term) + displacement;
  }
  if (patch.source == Patch::Source::bits)
    return node.is<ops::Constant>() ? node.as<ops::Constant>().bits.value
                                    : node.as<ops::RandomBits>().seed.value;
  const IndexedAxis& axis = indexed_axes(node.operation())[displacement];
  if (trace() != nullptr) return trace()->report_slot(axis, node.is<ops::Write>())->address();
  resources.slot_owners.push_back(&node);
  return resources.slots
      .emplace_back(std::make_shared<ReportSlot>(engine_.report_slots, axis, node.is<ops::Write>()))
      ->address();
}

void Runner::use(const std::shared_ptr<Buffer>& buffer, cupola_access access, Resources& resources) {
  Memory& memory = Memory::of(*buffer);
  if (access == CUPOLA_ACCESS_WRITE) buffer->count_as_written();
  if (captured_ != nullptr) {
    memory.is_in_graph = true;
    return resources.held.push_back({buffer, access});
  }
  memory.require_value();
  touched_shared_memory_ |= memory.is_shared();
  memory.order(stream_, access);
  buffer->note_use(stream_);
}

template <class Command>
void Runner::submit(const Command& command, const CompiledKernel& kernel, const Resources& resources) {
  if (captured_ == nullptr) {
    if (kernel.program != nullptr) kernel.program->note_use(stream_.timeline());
    return checking::submit_internal(stream_, command, kernel.name);
  }
  Step step{.command = command,
            .buffers = resources.held,
            .program = kernel.program,
            .internal_name = kernel.name,
            .array_work = resources.notes};
  if constexpr (std::is_same_v<Command, backend::Launch>)
    step.params.assign(command.params.begin(), command.params.end());
  // A replay that is still running may write to the slots.
  if (!resources.slots.empty()) step.retained = resources.notes;
  stream_.append(std::move(step));
}

}  // namespace cupola::array
