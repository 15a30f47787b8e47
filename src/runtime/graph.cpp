#include "runtime/graph.h"

#include <algorithm>
#include <cstring>

#include "runtime/buffer_uses.h"
#include "runtime/checking/agreement.h"
#include "runtime/checking/checks.h"

namespace cupola {
namespace {

backend::Command with_params(backend::Command command, std::span<const std::byte> params) {
  if (auto* launch = std::get_if<backend::Launch>(&command)) launch->params = params;
  return command;
}

std::vector<checking::WorkRef> works_of(std::span<const Step> steps) {
  std::vector<checking::WorkRef> works;
  for (const Step& step : steps) works.push_back(step.work);
  return works;
}

// The order of capture is one that the graph allows.
void replay_and_check(Stream& stream, std::span<const Step> steps) {
  checking::admit(stream, works_of(steps));
  for (const Step& step : steps) {
    if (!step.command) continue;
    const backend::Command command = with_params(*step.command, step.params);
    if (step.kernel != nullptr) {
      checking::run_kernel(stream, std::get<backend::Launch>(command), *step.kernel, *step.work);
      continue;
    }
    if (const auto* collective = std::get_if<backend::Collective>(&command))
      checking::agree(stream, *collective);
    std::visit([&](const auto& each) { checking::submit_internal(stream, each, step.internal_name); },
               command);
    if (std::holds_alternative<backend::HostCall>(command)) stream.timeline()->order().note_host_waited();
  }
}

}  // namespace

std::shared_ptr<Graph> Graph::end_capture(Stream& stream) {
  if (stream.is_recording_for_jit())
    fail(CUPOLA_ERROR_INVALID_STATE, "the stream is recording a function under jit, and not a graph");
  auto [capture, steps] = stream.end_capture();
  stream.device().require_usable();
  return std::make_shared<Graph>(stream.device(), std::move(capture), std::move(steps));
}

Graph::Graph(Device& device, std::shared_ptr<Capture> capture, std::vector<Step> steps)
    : device_(device),
      capture_(std::move(capture)),
      retained_(std::make_shared<std::vector<std::shared_ptr<void>>>()),
      steps_(std::move(steps)) {
  std::vector<backend::GraphNode> nodes;
  // The nodes that stand for each step: its own, or for one with no command, those that it comes after.
  std::vector<std::set<size_t>> stand_ins;
  for (const Step& step : steps_) {
    std::set<size_t> after;
    for (const size_t earlier : step.after)
      after.insert(stand_ins[earlier].begin(), stand_ins[earlier].end());
    if (step.kernel != nullptr)
      launches_.push_back({stand_ins.size(), step.command ? std::optional(nodes.size()) : std::nullopt});
    if (step.array_work != nullptr && !step.array_work->seed_offsets.empty())
      seeded_launches_.push_back({stand_ins.size(), nodes.size()});
    if (step.retained != nullptr) retained_->push_back(step.retained);
    if (step.command) {
      nodes.push_back(
          {with_params(*step.command, step.params), {after.begin(), after.end()}, step.program != nullptr});
      after = {nodes.size() - 1};
    }
    stand_ins.push_back(std::move(after));
  }
  graph_ = device.backend().create_graph(nodes);
}

Graph::~Graph() {
  if (!retained_->empty()) device_.reclaimer().retire(uses_.timelines(), std::move(retained_));
}

void* Graph::native() {
  void* handle = device_.native(graph_->native(), "a graph");
  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  if (DeviceWatcher* arrays = device_.watcher()) arrays->note_unseen_replays(steps_);
  capture_->note_replay();
  return handle;
}

void Graph::replay(Stream& stream) {
  stream.require_running("a replay");
  stream.device().require_same(device_, "the graph");
  bool must_wait = false;
  {
    const CallbackPause pause;
    const std::scoped_lock lock(mutex_);
    must_wait = queue_replay(stream);
  }
  if (must_wait) stream.synchronize();
}

bool Graph::queue_replay(Stream& stream) {
  if (needs_ == nullptr) {
    if (device_.is_checking()) checking::check_steps(steps_);
    needs_ = gather_needs();
  }
  if (!needs_->modules.empty()) device_.before_kernel(stream);
  bool is_tainted = needs_->checks_indices;
  bool uses_shared_memory = false;
  for (const HeldBuffer& held : needs_->buffers) {
    const BufferWatcher::State state = held.buffer->access_in_replay(stream, held.access, *capture_);
    is_tainted |= state.is_tainted;
    uses_shared_memory |= state.is_shared;
  }
  for (Module* module : needs_->modules) module->note_use(stream);
  for (LoadedProgram* program : needs_->programs) program->note_use(stream.timeline());
  uses_.note(stream.timeline());
  advance_seeds();
  is_tainted ? device_.watcher()->replay(stream, steps_, [&] { submit(stream); }) : submit(stream);
  capture_->note_replay();
  // On the host, other libraries read shared memory when they like, so array work on it ends with its call.
  return uses_shared_memory && needs_->has_array_work && !device_.is_gpu();
}

void Graph::advance_seeds() {
  for (const auto& [step_index, node] : seeded_launches_)
    cupola::advance_seeds(steps_[step_index].params, steps_[step_index].array_work->seed_offsets);
  for (const auto& [step_index, node] : seeded_launches_) {
    const Step& step = steps_[step_index];
    if (node && step.command)
      graph_->update(*node, std::get<backend::Launch>(with_params(*step.command, step.params)));
  }
}

void Graph::submit(Stream& stream) {
  if (device_.is_checking()) return replay_and_check(stream, steps_);
  for (const char* name : needs_->last_kernel_names) device_.backend().faults().note_launch(name);
  stream.queue().submit(*graph_);
  stream.context()->count_launches(needs_->launch_count);
}

void Graph::set_args(size_t launch_index, std::span<const cupola_arg> args) {
  device_.require_usable();
  if (launch_index >= launches_.size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "the graph has no launch at index ", launch_index, "; it has ",
         launches_.size());
  }
  const auto [step_index, node] = launches_[launch_index];
  Step& step = steps_[step_index];
  const Signature& signature = *step.kernel->signature();
  std::vector<std::byte> params(signature.size());
  BufferUses uses(&device_, "the graph");
  marshal(signature, args, uses, params.data());

  // What is replaced is released after the lock is dropped. Replays that are queued have noted their streams.
  std::vector<HeldBuffer> buffers = uses.hold();
  checking::WorkRef work = device_.is_checking() && node ? checking::launch_work(signature, args) : nullptr;
  std::shared_ptr<const Needs> outdated;
  const std::scoped_lock lock(mutex_);
  if (node && step.command)
    graph_->update(*node, std::get<backend::Launch>(with_params(*step.command, params)));
  step.params.swap(params);
  step.buffers.swap(buffers);
  step.work.swap(work);
  outdated.swap(needs_);
}

std::shared_ptr<const Graph::Needs> Graph::gather_needs() const {
  constexpr size_t kNamesNoted = 8;
  auto needs = std::make_shared<Needs>();
  std::set<std::pair<const Buffer*, cupola_access>> buffers;
  std::set<Module*> modules;
  for (const Step& step : steps_) {
    for (const HeldBuffer& held : step.buffers) {
      if (buffers.emplace(held.buffer.get(), held.access).second) needs->buffers.push_back(held);
    }
    needs->has_array_work |= step.array_work != nullptr;
    needs->checks_indices |= step.array_work != nullptr && step.array_work->checks_indices;
    if (!step.command || (step.kernel == nullptr && step.internal_name == nullptr)) continue;
    if (step.kernel != nullptr) modules.insert(&step.kernel->module());
    if (step.program != nullptr) needs->programs.insert(step.program.get());
    needs->last_kernel_names.push_back(step.kernel != nullptr ? step.kernel->name() : step.internal_name);
    if (needs->last_kernel_names.size() > kNamesNoted)
      needs->last_kernel_names.erase(needs->last_kernel_names.begin());
    ++needs->launch_count;
  }
  needs->modules.assign(modules.begin(), modules.end());
  return needs;
}

}  // namespace cupola
