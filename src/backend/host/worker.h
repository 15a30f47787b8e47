#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/command.h"
#include "backend/fault_latch.h"
#include "base/immovable.h"

namespace cupola::host {

// Does nothing once the device has faulted.
void execute(const backend::Command& command, backend::FaultLatch& faults);

// The thread behind a queue. It starts with the first task, and ends when it is closed and has none left.
class Worker : Immovable, public std::enable_shared_from_this<Worker> {
 public:
  // Counts the tasks up to and including one.
  using Ticket = uint64_t;

  explicit Worker(std::shared_ptr<backend::FaultLatch> faults) : faults_(std::move(faults)) {}

  // `bytes` are copied, and become a launch's parameters or a copy's source.
  Ticket post(const backend::Command& command, std::span<const std::byte> bytes = {});
  // Runs even after a fault, and must not throw.
  Ticket post(std::function<void()> chore);

  Ticket latest();
  bool has_reached(Ticket ticket);
  void wait_for(Ticket ticket);
  void close();

  backend::FaultLatch& faults() { return *faults_; }

 private:
  struct Task {
    backend::Command command;
    std::vector<std::byte> bytes;
    std::function<void()> chore;
  };

  Task& spare_task();
  Ticket enqueue_spare_task();
  void run_until_closed();

  const std::shared_ptr<backend::FaultLatch> faults_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable progressed_;
  // Finished tasks go back to `spare_` with their storage, so a steady stream of launches allocates nothing.
  std::list<Task> pending_;
  std::list<Task> spare_;
  Ticket latest_ = 0;
  Ticket reached_ = 0;
  bool started_ = false;
  bool closed_ = false;
};

}  // namespace cupola::host
