#include "backend/host/queue.h"

#include <chrono>

#include "backend/host/worker.h"

namespace cupola::host {
namespace {

using Clock = std::chrono::steady_clock;

struct Mark {
  std::shared_ptr<Worker> worker;  // null before the first record
  Worker::Ticket ticket = 0;
  std::shared_ptr<Clock::time_point> time;
};

class Event final : public backend::Event {
 public:
  explicit Event(bool timed) : timed_(timed) {}

  void record(const std::shared_ptr<Worker>& worker) {
    Mark mark{worker};
    if (timed_) {
      mark.time = std::make_shared<Clock::time_point>();
      mark.ticket = worker->post([time = mark.time] { *time = Clock::now(); });
    } else {
      mark.ticket = worker->latest();
    }
    const std::scoped_lock lock(mutex_);
    std::swap(mark_, mark);
  }

  Mark mark() {
    const std::scoped_lock lock(mutex_);
    return mark_;
  }

  bool done() override {
    const Mark now = mark();
    return now.worker == nullptr || now.worker->has_reached(now.ticket);
  }

  void synchronize() override { finished_mark(); }

  double milliseconds_since(backend::Event& start) override {
    const Mark first = static_cast<Event&>(start).finished_mark();
    return std::chrono::duration<double, std::milli>(*finished_mark().time - *first.time).count();
  }

  void* native() override { return nullptr; }

 private:
  Mark finished_mark() {
    Mark now = mark();
    if (now.worker != nullptr) now.worker->wait_for(now.ticket);
    return now;
  }

  const bool timed_;
  std::mutex mutex_;
  Mark mark_;
};

// Replays its nodes one after another, in the order of their capture.
class Graph final : public backend::Graph {
 public:
  struct Step {
    backend::Command command;
    std::shared_ptr<const std::vector<std::byte>> params;
  };
  using Steps = std::vector<Step>;

  explicit Graph(std::span<const backend::GraphNode> nodes) {
    for (const backend::GraphNode& node : nodes) steps_.push_back(make_step(node.command));
  }

  void update(size_t node, const backend::Launch& launch) override {
    steps_.at(node) = make_step(launch);
    snapshot_ = nullptr;
  }

  // Replays that are already queued keep the steps that they were given.
  std::shared_ptr<const Steps> snapshot() {
    if (snapshot_ == nullptr) snapshot_ = std::make_shared<const Steps>(steps_);
    return snapshot_;
  }

  void* native() override { return nullptr; }

 private:
  Step make_step(const backend::Command& command) {
    Step step{command};
    if (const auto* collective = std::get_if<backend::Collective>(&command)) keep(*collective->transport);
    if (auto* launch = std::get_if<backend::Launch>(&step.command)) {
      step.params =
          std::make_shared<const std::vector<std::byte>>(launch->params.begin(), launch->params.end());
      launch->params = *step.params;
    }
    return step;
  }

  Steps steps_;
  std::shared_ptr<const Steps> snapshot_;
};

class Queue final : public backend::Queue {
 public:
  explicit Queue(std::shared_ptr<backend::FaultLatch> faults)
      : worker_(std::make_shared<Worker>(std::move(faults))) {}
  ~Queue() override { worker_->close(); }

  Worker& worker() { return *worker_; }

  void submit(const backend::Launch& launch) override { worker_->post(launch, launch.params); }
  void submit(const backend::Copy& copy) override { worker_->post(copy); }
  void submit(const backend::Fill& fill) override { worker_->post(fill); }
  void submit(const backend::HostCall& call) override { worker_->post(call); }
  void submit(const backend::LibraryCall& call) override { worker_->post(call); }

  void submit(const backend::Collective& collective) override {
    worker_->post(collective);
    collective.transport->follow(*this);
  }

  void submit(backend::Graph& graph) override {
    worker_->post([steps = static_cast<Graph&>(graph).snapshot(), &faults = worker_->faults()] {
      for (const Graph::Step& step : *steps) execute(step.command, faults);
    });
    graph.note_replay_on(*this);
  }

  void copy_between(backend::Device& /*destination*/, backend::Device& /*source*/,
                    const backend::Copy& copy) override {
    submit(copy);
  }

  void upload(backend::Address destination, const void* source, size_t size) override {
    constexpr size_t kLargestStaged = size_t{64} << 10;
    const backend::Copy copy{destination, backend::address_of(source), size};
    if (size > kLargestStaged) return finish(worker_->post(copy));
    worker_->post(copy, {static_cast<const std::byte*>(source), size});
  }

  void download(void* destination, backend::Address source, size_t size) override {
    finish(worker_->post(backend::Copy{backend::address_of(destination), source, size}));
  }

  void record(backend::Event& event) override { static_cast<Event&>(event).record(worker_); }

  void wait(backend::Event& event) override {
    const Mark mark = static_cast<Event&>(event).mark();
    if (mark.worker != nullptr && mark.worker != worker_) worker_->post_wait(mark.worker, mark.ticket);
  }

  bool idle() override { return worker_->has_reached(worker_->latest()); }
  void synchronize() override { finish(worker_->latest()); }

  bool captured_by_owner() override { return false; }
  void* native() override { return nullptr; }

 private:
  void finish(Worker::Ticket ticket) {
    worker_->wait_for(ticket);
    worker_->faults().check();
  }

  const std::shared_ptr<Worker> worker_;
};

}  // namespace

std::unique_ptr<backend::Queue> create_queue(std::shared_ptr<backend::FaultLatch> faults) {
  return std::make_unique<Queue>(std::move(faults));
}

std::unique_ptr<backend::Event> create_event(bool timed) { return std::make_unique<Event>(timed); }

std::unique_ptr<backend::Graph> create_graph(std::span<const backend::GraphNode> nodes) {
  return std::make_unique<Graph>(nodes);
}

void run_in_order(backend::Queue& queue, std::function<void()> chore) {
  static_cast<Queue&>(queue).worker().post(std::move(chore));
}

}  // namespace cupola::host
