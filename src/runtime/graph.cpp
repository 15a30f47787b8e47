#include "runtime/graph.h"

#include <algorithm>

#include "runtime/buffer_uses.h"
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
      checking::run_kernel(stream, std::get<backend::Launch>(command), step.kernel->name(), *step.work);
      continue;
    }
    if (step.generated_name != nullptr) stream.device().backend().faults().note_launch(step.generated_name);
    std::visit([&](const auto& each) { stream.queue().submit(each); }, command);
    if (std::holds_alternative<backend::HostCall>(command)) stream.timeline()->order().note_host_waited();
    if (step.generated_name == nullptr) continue;
    stream.context()->count_launches(1);
    checking::wait_for_kernel(stream, step.generated_name);
  }
}

}  // namespace

std::shared_ptr<Graph> Graph::end_capture(Stream& stream) {
  std::vector<Step> steps = stream.end_capture();
  stream.device().require_usable();
  return std::make_shared<Graph>(stream.device(), std::move(steps));
}

Graph::Graph(Device& device, std::vector<Step> steps)
    : device_(device),
      keepsakes_(std::make_shared<std::vector<std::shared_ptr<void>>>()),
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
    if (step.keepsake != nullptr) keepsakes_->push_back(step.keepsake);
    if (step.command) {
      nodes.push_back({with_params(*step.command, step.params), {after.begin(), after.end()}});
      after = {nodes.size() - 1};
    }
    stand_ins.push_back(std::move(after));
  }
  graph_ = device.backend().create_graph(nodes);
}

Graph::~Graph() {
  if (!keepsakes_->empty()) device_.reclaimer().retire(uses_.timelines(), std::move(keepsakes_));
}

void Graph::replay(Stream& stream) {
  stream.require_running("a replay");
  stream.device().require_same(device_, "the graph");

  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  if (needs_ == nullptr) {
    if (device_.is_checking()) checking::check_steps(steps_);
    needs_ = gather_needs();
  }
  for (const HeldBuffer& held : needs_->buffers) held.buffer->access(stream, held.access);
  for (Module* module : needs_->modules) module->note_use(stream);
  for (LoadedProgram* program : needs_->programs) program->note_use(stream.timeline());
  uses_.note(stream.timeline());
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
    if (!step.command || (step.kernel == nullptr && step.generated_name == nullptr)) continue;
    if (step.kernel != nullptr) modules.insert(&step.kernel->module());
    if (step.program != nullptr) needs->programs.insert(step.program.get());
    needs->last_kernel_names.push_back(step.kernel != nullptr ? step.kernel->name() : step.generated_name);
    if (needs->last_kernel_names.size() > kNamesNoted)
      needs->last_kernel_names.erase(needs->last_kernel_names.begin());
    ++needs->launch_count;
  }
  needs->modules.assign(modules.begin(), modules.end());
  return needs;
}

}  // namespace cupola
