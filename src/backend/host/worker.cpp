#include "backend/host/worker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/host/checker/ledger.h"
#include "backend/host/function.h"
#include "backend/host/routines/routines.h"
#include "base/overloaded.h"
#include "base/process.h"

namespace cupola::host {
namespace {

using backend::pointer_to;

// As on a GPU, a caller that is this far ahead waits.
constexpr size_t kMaxPendingCommands = 4096;

template <class Word>
void fill_with(const backend::Fill& fill) {
  std::fill_n(reinterpret_cast<Word*>(pointer_to(fill.destination)), fill.count,
              static_cast<Word>(fill.pattern));
}

}  // namespace

void execute(const backend::Command& command, backend::FaultLatch& faults) {
  if (faults.tripped()) return;
  std::visit(
      Overloaded{
          [&](const backend::Launch& launch) {
            static_cast<const Function*>(launch.function)->run(launch, faults);
          },
          [](const backend::Copy& copy) {
            std::memmove(pointer_to(copy.destination), pointer_to(copy.source), copy.size);
            if (checker::Ledger::is_in_use()) per_process<checker::Ledger>().note_copy(copy);
          },
          [](const backend::Fill& fill) {
            if (checker::Ledger::is_in_use())
              per_process<checker::Ledger>().note_fill(fill.destination, fill.count * fill.width);
            if (fill.width == 1) return fill_with<uint8_t>(fill);
            return fill.width == 2 ? fill_with<uint16_t>(fill) : fill_with<uint32_t>(fill);
          },
          [](const backend::HostCall& call) { call.function(call.argument); },
          [](const backend::LibraryCall& call) { call_routine(call); },
          [](const backend::Collective& collective) { collective.transport->run(collective, nullptr); },
      },
      command);
}

Worker::Worker(std::shared_ptr<backend::FaultLatch> faults) : faults_(std::move(faults)) {}

Worker::Ticket Worker::post(const backend::Command& command, std::span<const std::byte> bytes) {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return pending_.size() < kMaxPendingCommands; });
  Task& task = spare_task();
  task.command = command;
  task.bytes.assign(bytes.begin(), bytes.end());
  if (auto* launch = std::get_if<backend::Launch>(&task.command)) {
    launch->params = task.bytes;
    if (launch->inspection != nullptr) task.inspection = launch->inspection->shared_from_this();
  }
  if (auto* copy = std::get_if<backend::Copy>(&task.command); copy != nullptr && !bytes.empty()) {
    copy->source = backend::address_of(task.bytes.data());
  }
  return enqueue_spare_task();
}

Worker::Ticket Worker::post(std::function<void()> chore) {
  const std::scoped_lock lock(mutex_);
  spare_task().chore = std::move(chore);
  return enqueue_spare_task();
}

void Worker::post_wait(const std::shared_ptr<Worker>& other, Ticket ticket) {
  {
    const std::scoped_lock lock(other->mutex_);
    if (other->has_reached(ticket)) return;
    other->followers_.emplace(ticket, shared_from_this());
  }
  const std::scoped_lock lock(mutex_);
  Task& task = spare_task();
  task.awaited = other;
  task.awaited_ticket = ticket;
  enqueue_spare_task();
}

Worker::Ticket Worker::latest() {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

void Worker::wait_for(Ticket ticket) {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return reached_ >= ticket; });
}

void Worker::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  if (latest_ != 0) per_process<StreamThreads>().remove_stream();
  spare_.clear();  // an event may keep this worker for long after its stream has gone
}

// What can fail comes first, so that a failure leaves no task half made.
Worker::Task& Worker::spare_task() {
  Task& task = spare_.empty() ? spare_.emplace_front() : spare_.front();
  if (pending_.empty()) schedule();
  return task;
}

Worker::Ticket Worker::enqueue_spare_task() {
  pending_.splice(pending_.end(), spare_, spare_.begin());
  if (latest_ == 0) per_process<StreamThreads>().add_stream();
  return ++latest_;
}

void Worker::schedule() {
  if (is_scheduled_) return;
  per_process<StreamThreads>().schedule(shared_from_this());
  is_scheduled_ = true;
}

bool Worker::can_start() const {
  if (pending_.empty()) return false;
  const Task& next = pending_.front();
  return next.awaited == nullptr || next.awaited->has_reached(next.awaited_ticket);
}

void Worker::run() noexcept {
  // A turn ends, so that busy streams cannot keep the others from a thread for ever.
  constexpr size_t kTasksPerTurn = 256;
  std::unique_lock lock(mutex_);
  for (size_t done = 0; done < kTasksPerTurn && can_start(); ++done) {
    run_next_task(lock);
    wake_followers(lock);
  }
  per_process<StreamThreads>().finish_job();
  is_scheduled_ = false;
  if (can_start()) schedule();
}

void Worker::run_next_task(std::unique_lock<std::mutex>& lock) {
  constexpr size_t kMostBytesKept = 4096;
  Task& task = pending_.front();
  if (task.awaited != nullptr) {
    task.awaited = nullptr;
  } else {
    lock.unlock();
    task.chore ? std::exchange(task.chore, nullptr)() : execute(task.command, *faults_);
    task.inspection = nullptr;
    if (task.bytes.capacity() > kMostBytesKept) task.bytes = std::vector<std::byte>();
    lock.lock();
  }
  spare_.splice(spare_.begin(), pending_, pending_.begin());
  if (closed_ || spare_.size() > kMaxPendingCommands) spare_.pop_back();
  ++reached_;
  progressed_.notify_all();
}

void Worker::wake_followers(std::unique_lock<std::mutex>& lock) {
  while (!followers_.empty() && has_reached(followers_.begin()->first)) {
    const std::shared_ptr<Worker> follower = std::move(followers_.extract(followers_.begin()).mapped());
    lock.unlock();  // two workers may follow each other
    {
      const std::scoped_lock its_lock(follower->mutex_);
      if (follower->can_start()) follower->schedule();
    }
    lock.lock();
  }
}

}  // namespace cupola::host
