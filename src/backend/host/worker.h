#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/command.h"
#include "backend/fault_latch.h"
#include "backend/host/stream_threads.h"
#include "backend/inspection.h"
#include "base/immovable.h"

namespace cupola::host {

// Does nothing once the device has faulted.
void execute(const backend::Command& command, backend::FaultLatch& faults);

// Runs a queue's tasks in order. It holds one of the shared threads only while it has a task that can start.
class Worker final : Immovable, public StreamThreads::Job, public std::enable_shared_from_this<Worker> {
 public:
  // Counts the tasks up to and including one.
  using Ticket = uint64_t;

  // Its stream must `close` it.
  explicit Worker(std::shared_ptr<backend::FaultLatch> faults);

  // `bytes` are copied, and become a launch's parameters or a copy's source.
  Ticket post(const backend::Command& command, std::span<const std::byte> bytes = {});
  // Runs even after a fault, and must not throw.
  Ticket post(std::function<void()> chore);
  // Holds later tasks back until `other` has reached `ticket`.
  void post_wait(const std::shared_ptr<Worker>& other, Ticket ticket);

  Ticket latest();
  bool has_reached(Ticket ticket) const { return reached_ >= ticket; }
  void wait_for(Ticket ticket);
  void close();

  backend::FaultLatch& faults() { return *faults_; }

 private:
  struct Task {
    backend::Command command;
    std::vector<std::byte> bytes;
    std::shared_ptr<const backend::Inspection> inspection;  // the launch's
    std::function<void()> chore;
    std::shared_ptr<Worker> awaited;
    Ticket awaited_ticket = 0;
  };

  Task& spare_task();
  Ticket enqueue_spare_task();
  void schedule();
  bool can_start() const;
  void run() noexcept override;
  void run_next_task(std::unique_lock<std::mutex>& lock);
  void wake_followers(std::unique_lock<std::mutex>& lock);

  const std::shared_ptr<backend::FaultLatch> faults_;
  std::mutex mutex_;
  std::condition_variable progressed_;
  // Finished tasks go back to `spare_` with their storage, so a steady stream of launches allocates nothing.
  std::list<Task> pending_;
  std::list<Task> spare_;
  Ticket latest_ = 0;
  std::atomic<Ticket> reached_ = 0;
  // The workers that wait for this one, by the ticket that they need.
  std::multimap<Ticket, std::shared_ptr<Worker>> followers_;
  bool is_scheduled_ = false;
  bool closed_ = false;
};

}  // namespace cupola::host
