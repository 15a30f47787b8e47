#include "array/jit/player.h"

#include <cstring>

#include "types/convert.h"

namespace cupola::array {
namespace {

constexpr size_t kFewestStepsForGraph = 3;
constexpr size_t kMostVariants = 8;
// Costs count launches. In the time of one, a copy moves this much.
constexpr size_t kBytesPerLaunch = size_t{2} << 20;
// An area gets a home once its moves have cost this many times as much as its copies would in one call.
constexpr size_t kPatience = 256;
// The homes of one recording take at most this part of the device's memory.
constexpr size_t kHomeDivisor = 256;

backend::Command command_of(const Recording::Step& step) {
  backend::Command command = step.command;
  if (auto* launch = std::get_if<backend::Launch>(&command)) launch->params = step.params;
  return command;
}

bool have_same_bits(std::span<const double> some, std::span<const double> others) {
  return std::ranges::equal(std::as_bytes(some), std::as_bytes(others));
}

}  // namespace

struct Player::Call {
  Stream& stream;
  const Binding& binding;
  std::span<const double> values;

  std::vector<std::shared_ptr<Buffer>> buffers;  // of the areas that are new in each call
  Addresses callers;                             // where each area is to the caller
  Addresses addresses;                           // and where to the steps
  std::vector<HeldBuffer> held;                  // all that it touches
  bool is_tainted = false;
  bool uses_shared_memory = false;
};

Player::Player(Device& device, Recording recording)
    : device_(device),
      recording_(std::move(recording)),
      checks_(std::make_shared<RecordedFlow>(std::vector<DataFlow>())),
      retained_(std::make_shared<std::vector<std::shared_ptr<void>>>(std::move(recording_.retained))),
      areas_(recording_.areas.size()) {
  constexpr size_t kNamesNoted = 8;
  for (size_t index = 0; index < recording_.steps.size(); ++index) {
    const Recording::Step& step = recording_.steps[index];
    if (!step.reals.empty() || !step.seed_offsets.empty()) varying_steps_.push_back(index);
    if (step.name == nullptr) continue;
    ++launch_count_;
    if (index + kNamesNoted >= recording_.steps.size()) last_names_.push_back(step.name);
  }
  for (const std::shared_ptr<ReportSlot>& slot : recording_.report_slots) checks_->checks.push_back({slot});
}

Player::~Player() {
  if (!retained_->empty()) device_.reclaimer().retire(uses_.timelines(), retained_);
}

JitResults Player::play(Stream& stream, const Binding& binding, std::span<const double> values) {
  Call call{stream, binding, values};
  JitResults results;
  {
    const CallbackPause pause;
    const std::scoped_lock lock(mutex_);
    allocate(call);
    // Nothing may fail once the work is queued.
    results = make_results(call);
    order(call);
    call.is_tainted || !checks_->checks.empty() ? submit_with_checks(call) : submit(call);
  }
  // Kernels and other libraries would read such memory without ever hearing of a bad index.
  for (const auto& [buffer, access] : call.held) {
    auto* memory = static_cast<Memory*>(buffer->watcher());
    if (checks_->checks.empty() || access != CUPOLA_ACCESS_WRITE || memory == nullptr || !memory->is_shared())
      continue;
    Engine::Lock(device_).report_bad_indices(memory->taints, Region::whole());
  }
  // On the host, other libraries read shared memory when they like.
  if (call.uses_shared_memory && !device_.is_gpu()) stream.synchronize();
  return results;
}

void Player::allocate(Call& call) {
  const size_t arena = areas_.size() - 1;
  call.buffers.resize(areas_.size());
  call.callers.resize(areas_.size());
  for (size_t area = 0; area < areas_.size(); ++area) {
    const size_t size = recording_.areas[area].size;
    if (area < recording_.argument_areas) {
      call.callers[area] = recording_.areas[area].is_used ? call.binding.areas[area].begin : 0;
    } else if (area != arena || (size > 0 && areas_[area].home == nullptr)) {
      call.buffers[area] = Buffer::create(call.stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
      call.callers[area] = call.buffers[area]->address();
    }
  }
  const auto locate = [&] {
    call.addresses = call.callers;
    for (size_t area = 0; area < areas_.size(); ++area) {
      if (const std::shared_ptr<Buffer>& home = areas_[area].home)
        call.addresses[area] = home->address() + call.callers[area] % Expression::kVectorBytes;
    }
  };
  locate();
  if (recording_.steps.size() < kFewestStepsForGraph ||
      std::ranges::find(variants_, call.addresses, &Variant::addresses) != variants_.end())
    return;
  find_homes(call);
  locate();
}

size_t Player::cost_of_home(size_t index) const {
  const Recording::Area& area = recording_.areas[index];
  size_t copies = index < recording_.argument_areas && area.is_written ? 2 : 1;
  if (index + 1 == areas_.size()) copies = 0;
  return copies * (1 + area.size / kBytesPerLaunch);
}

void Player::find_homes(Call& call) {
  const size_t steps = recording_.steps.size();
  const size_t room = call.stream.context()->allocator().capacity() / kHomeDivisor;
  for (size_t index = 0; index < areas_.size(); ++index) {
    Area& area = areas_[index];
    const Recording::Area& recorded = recording_.areas[index];
    if (area.home != nullptr || std::exchange(area.latest, call.callers[index]) == call.callers[index])
      continue;
    const size_t cost = cost_of_home(index);
    // To copy gaps back would undo what others have written there meanwhile.
    if (++area.moves * steps < kPatience * cost || 4 * (home_cost_ + cost) > steps ||
        home_bytes_ + recorded.size > room || recorded.is_exposed ||
        (recorded.is_written && recorded.has_gaps))
      continue;
    const bool is_made = quietly([&] {
      // The arena has no other owner, so the one for this call can stay.
      area.home = index + 1 == areas_.size() && call.buffers[index] != nullptr
                      ? call.buffers[index]
                      : Buffer::allocate(call.stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8),
                                         recorded.size + Expression::kVectorBytes);
    });
    if (!is_made) continue;
    home_cost_ += cost;
    home_bytes_ += recorded.size;
    variants_.clear();
  }
}

JitResults Player::make_results(Call& call) const {
  const Engine::Lock lock(device_);
  std::vector<std::shared_ptr<Array>> wholes;
  wholes.reserve(recording_.result_storages.size());
  for (const Recording::ResultStorage& storage : recording_.result_storages) {
    if (storage.argument || storage.fixed != nullptr) {
      wholes.push_back(storage.fixed);
      continue;
    }
    const bool is_new = storage.area >= recording_.argument_areas;
    const std::shared_ptr<Buffer>& buffer =
        is_new ? call.buffers[storage.area]
               : std::ranges::find(call.binding.arrays, storage.area, &Binding::BoundArray::area)->buffer;
    auto node = std::make_shared<Node>(ops::Memory{}, Type(storage.type), Dims{storage.count});
    Memory::of(*buffer).attach(
        node, buffer, (is_new ? buffer->address() : call.binding.areas[storage.area].begin) + storage.offset);
    if (!is_new) lock.engine.expose(buffer);  // as for any memory that has two storages
    node->held = node->was_held = true;
    wholes.push_back(std::make_shared<Array>(std::make_shared<Storage>(device_, std::move(node)), Layout()));
  }
  JitResults results{.tag = recording_.tag};
  results.arrays.reserve(recording_.results.size());
  for (const auto& [index, recorded, is_read_only] : recording_.results) {
    const std::optional<size_t> argument = recording_.result_storages[index].argument;
    const Array& whole = argument ? *call.binding.arrays[*argument].array : *wholes[index];
    Layout layout = recorded;
    if (argument) layout.offset += whole.layout().offset;
    results.arrays.push_back(whole.view(std::move(layout), is_read_only));
  }
  return results;
}

// Lets the pending readers of what it writes run first, and makes the stream wait for other streams' uses.
void Player::order(Call& call) {
  Stream& stream = call.stream;
  if (!recording_.kernels.empty()) device_.before_kernel(stream);
  call.held.reserve(recording_.fixed_buffers.size() + call.binding.arrays.size() + 2 * areas_.size());
  call.held = recording_.fixed_buffers;
  for (const Binding::BoundArray& bound : call.binding.arrays) {
    if (!bound.area || !recording_.areas[*bound.area].is_used) continue;
    call.held.push_back(
        {bound.buffer, recording_.areas[*bound.area].is_written ? CUPOLA_ACCESS_WRITE : CUPOLA_ACCESS_READ});
  }
  for (const auto& [buffer, access] : call.held) {
    const BufferWatcher::State state = buffer->access_in_replay(stream, access, *recording_.capture);
    call.is_tainted |= state.is_tainted;
    call.uses_shared_memory |= state.is_shared;
  }

  {
    const Engine::Lock lock(device_);
    for (const Binding::BoundArray& bound : call.binding.arrays) {
      if (bound.area && recording_.areas[*bound.area].is_exposed) lock.engine.expose(bound.buffer);
    }
    for (size_t area = 0; area < areas_.size(); ++area) {
      if (const std::shared_ptr<Buffer>& home = areas_[area].home) {
        Memory::of(*home).order(stream, CUPOLA_ACCESS_WRITE);
        home->note_use(stream);
      }
      if (const std::shared_ptr<Buffer>& buffer = call.buffers[area];
          buffer != nullptr && area + 1 < areas_.size()) {
        Memory::of(*buffer).order(stream, CUPOLA_ACCESS_WRITE);
        if (recording_.areas[area].is_exposed) lock.engine.expose(buffer);
        call.held.push_back({buffer, CUPOLA_ACCESS_WRITE});
      }
    }
  }
  for (const std::shared_ptr<Kernel>& kernel : recording_.kernels) kernel->module().note_use(stream);
  for (const std::shared_ptr<LoadedProgram>& program : recording_.programs)
    program->note_use(stream.timeline());
  uses_.note(stream.timeline());
}

// The whole call counts as one step, all of whose writes depend on all of its reads and its indices.
void Player::submit_with_checks(Call& call) {
  DataFlow flow{.written = Region::whole(), .effect = DataFlow::Effect::changes};
  for (size_t check = 0; check < checks_->checks.size(); ++check) flow.checks.push_back(check);
  for (const HeldBuffer& held : call.held) {
    auto* memory = static_cast<Memory*>(held.buffer->watcher());
    if (memory != nullptr && call.is_tainted) flow.reads.push_back({memory, Region::whole()});
  }
  checks_->flows.clear();
  for (const auto& [buffer, access] : call.held) {
    flow.target = static_cast<Memory*>(buffer->watcher());
    flow.written = {.end = buffer->info().size};
    if (flow.target != nullptr && access == CUPOLA_ACCESS_WRITE) checks_->flows.push_back(flow);
  }
  const Step whole{.array_work = checks_};
  device_.watcher()->replay(call.stream, {&whole, 1}, [&] { submit(call); });
}

void Player::submit(Call& call) {
  const auto has_copy = [&](size_t area) { return areas_[area].home != nullptr && area + 1 < areas_.size(); };
  for (size_t area = 0; area < recording_.argument_areas; ++area) {
    if (has_copy(area))
      call.stream.submit(backend::Copy{call.addresses[area], call.callers[area], recording_.areas[area].size},
                         nullptr);
  }
  submit_steps(call);
  for (size_t area = 0; area < areas_.size(); ++area) {
    if (has_copy(area) && recording_.areas[area].is_written)
      call.stream.submit(backend::Copy{call.callers[area], call.addresses[area], recording_.areas[area].size},
                         nullptr);
  }
}

void Player::submit_steps(Call& call) {
  for (const size_t index : varying_steps_)
    advance_seeds(recording_.steps[index].params, recording_.steps[index].seed_offsets);
  const auto known = std::ranges::find(variants_, call.addresses, &Variant::addresses);
  if (known == variants_.end()) {
    if (recording_.steps.size() >= kFewestStepsForGraph) variants_.push_front({call.addresses});
    if (variants_.size() > kMostVariants) variants_.pop_back();
    for (Recording::Step& step : recording_.steps) {
      fill_in(step, call);
      std::visit([&](const auto& command) { call.stream.submit(command, step.name); }, command_of(step));
    }
    return;
  }

  variants_.splice(variants_.begin(), variants_, known);
  const bool has_new_values = !have_same_bits(known->values, call.values);
  std::vector<double> values(call.values.begin(), call.values.end());
  if (known->graph == nullptr) {
    std::vector<backend::GraphNode> nodes;
    for (Recording::Step& step : recording_.steps) {
      fill_in(step, call);
      nodes.push_back({command_of(step),
                       nodes.empty() ? std::vector<size_t>() : std::vector{nodes.size() - 1},
                       step.is_generated});
    }
    known->graph = device_.backend().create_graph(nodes);
  } else {
    if (has_new_values) known->values.clear();  // in case an update fails
    for (const size_t index : varying_steps_) {
      Recording::Step& step = recording_.steps[index];
      if (step.seed_offsets.empty() && !has_new_values) continue;
      fill_in(step, call);
      known->graph->update(index, std::get<backend::Launch>(command_of(step)));
    }
  }
  known->values = std::move(values);
  for (const char* name : last_names_) device_.backend().faults().note_launch(name);
  call.stream.queue().submit(*known->graph);
  call.stream.context()->count_launches(launch_count_);
}

void Player::fill_in(Recording::Step& step, const Call& call) {
  const auto address_of = [&](const Recording::Link& link) {
    return call.addresses[link.area] + link.offset;
  };
  for (const auto& [offset, formula, type] : step.reals)
    marshalling::store(&step.params[offset], cast_number(call.values[formula], Type(type)),
                       Type(type).part().size());
  if (std::holds_alternative<backend::Launch>(step.command)) {
    for (const Recording::Link& link : step.links)
      marshalling::store(&step.params[link.place], address_of(link), sizeof(backend::Address));
    return;
  }
  auto link = step.links.begin();
  size_t place = 0;
  for_each_address(step.command, [&](backend::Address& address) {
    if (link != step.links.end() && link->place == place) address = address_of(*link++);
    ++place;
  });
}

}  // namespace cupola::array
