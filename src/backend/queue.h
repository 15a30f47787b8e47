#pragma once

#include <set>
#include <vector>

#include "backend/command.h"
#include "base/immovable.h"

namespace cupola::backend {

class Device;

// A point in a queue's work. One that was never recorded is done. It may be destroyed at any time.
class Event : Immovable {
 public:
  virtual ~Event() = default;
  virtual bool done() = 0;
  virtual void synchronize() = 0;
  // Both are timed, recorded and done.
  virtual double milliseconds_since(Event& start) = 0;
  virtual void* native() = 0;
};

struct GraphNode {
  Command command;
  std::vector<size_t> after;  // earlier nodes
  // A kernel that itself waits for those, before it touches memory. A GPU may then start it while they run.
  bool may_start_early = false;
};

// What its commands refer to must outlive its last replay; the graph itself need not. One thread at a time
// may use it.
class Graph : Immovable {
 public:
  virtual ~Graph() = default;
  // Changes the parameters of a launch, for later replays.
  virtual void update(size_t node, const Launch& launch) = 0;
  virtual void* native() = 0;

  void note_replay_on(Queue& queue) const {
    for (const std::shared_ptr<Transport>& transport : transports_) transport->follow(queue);
  }

 protected:
  void keep(Transport& transport) { transports_.insert(transport.shared_from_this()); }

 private:
  // NCCL cannot end a communicator before the graphs that use it.
  std::set<std::shared_ptr<Transport>> transports_;
};

// Runs work in order. Destroying it does not wait, and its work still runs.
class Queue : Immovable {
 public:
  virtual ~Queue() = default;

  virtual void submit(const Launch& launch) = 0;
  virtual void submit(const Copy& copy) = 0;
  virtual void submit(const Fill& fill) = 0;
  virtual void submit(const HostCall& call) = 0;
  // Only after Device::has_gemm or Device::prepare.
  virtual void submit(const LibraryCall& call) = 0;
  virtual void submit(const Collective& collective) = 0;
  virtual void submit(Graph& graph) = 0;

  virtual void copy_between(Device& destination, Device& source, const Copy& copy) = 0;

  // From and to any host memory. Upload returns when `source` may be reused, download when it is done.
  virtual void upload(Address destination, const void* source, size_t size) = 0;
  virtual void download(void* destination, Address source, size_t size) = 0;

  virtual void record(Event& event) = 0;
  // For the event's latest record so far.
  virtual void wait(Event& event) = 0;

  virtual bool idle() = 0;
  virtual void synchronize() = 0;

  // Whether the owner of a wrapped stream is capturing it with the driver's own capture.
  virtual bool captured_by_owner() = 0;
  virtual void* native() = 0;
};

}  // namespace cupola::backend
