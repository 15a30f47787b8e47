#include "backend/host/worker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/host/function.h"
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
  std::visit(Overloaded{
                 [&](const backend::Launch& launch) {
                   static_cast<const Function*>(launch.function)->run(launch, faults);
                 },
                 [](const backend::Copy& copy) {
                   std::memmove(pointer_to(copy.destination), pointer_to(copy.source), copy.size);
                 },
                 [](const backend::Fill& fill) {
                   if (fill.width == 1) return fill_with<uint8_t>(fill);
                   return fill.width == 2 ? fill_with<uint16_t>(fill) : fill_with<uint32_t>(fill);
                 },
                 [](const backend::HostCall& call) { call.function(call.argument); },
                 [&](const backend::Gemm&) { faults.trip("the host has no library for matrix products"); },
             },
             command);
}

Worker::Ticket Worker::post(const backend::Command& command, std::span<const std::byte> bytes) {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return pending_.size() < kMaxPendingCommands; });
  Task& task = spare_task();
  task.command = command;
  task.bytes.assign(bytes.begin(), bytes.end());
  if (auto* launch = std::get_if<backend::Launch>(&task.command)) launch->params = task.bytes;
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

Worker::Ticket Worker::latest() {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

bool Worker::has_reached(Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  return reached_ >= ticket;
}

void Worker::wait_for(Ticket ticket) {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return reached_ >= ticket; });
}

void Worker::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  posted_.notify_one();
}

Worker::Task& Worker::spare_task() {
  if (!started_) {
    start_thread("cupola-stream", [self = shared_from_this()] { self->run_until_closed(); });
    started_ = true;
  }
  return spare_.empty() ? spare_.emplace_front() : spare_.front();
}

Worker::Ticket Worker::enqueue_spare_task() {
  pending_.splice(pending_.end(), spare_, spare_.begin());
  posted_.notify_one();
  return ++latest_;
}

void Worker::run_until_closed() {
  constexpr size_t kMostBytesKept = 4096;
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return !pending_.empty() || closed_; });
    if (pending_.empty()) break;
    Task& task = pending_.front();

    lock.unlock();
    task.chore ? std::exchange(task.chore, nullptr)() : execute(task.command, *faults_);
    if (task.bytes.capacity() > kMostBytesKept) task.bytes = std::vector<std::byte>();
    lock.lock();

    spare_.splice(spare_.begin(), pending_, pending_.begin());
    if (spare_.size() > kMaxPendingCommands) spare_.pop_back();
    ++reached_;
    progressed_.notify_all();
  }
  // An event may keep this worker for long after its stream has gone.
  spare_.clear();
}

}  // namespace cupola::host
