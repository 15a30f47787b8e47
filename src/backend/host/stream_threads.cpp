#include "backend/host/stream_threads.h"

#include <utility>

#include "base/error.h"
#include "base/process.h"

namespace cupola::host {

void StreamThreads::add_stream() {
  const std::scoped_lock lock(mutex_);
  ++streams_;
}

void StreamThreads::remove_stream() {
  const std::scoped_lock lock(mutex_);
  if (--streams_ < free_threads_) scheduled_.notify_one();
}

void StreamThreads::schedule(std::shared_ptr<Job> job) {
  const std::scoped_lock lock(mutex_);
  const auto add_thread = [&] {
    start_thread("cupola-stream", [this] { serve(); });
    ++threads_;
    ++free_threads_;
  };
  if (threads_ == 0) {
    add_thread();
  } else if (waiting_jobs_ >= free_threads_ && threads_ < kMostThreads) {
    quietly(add_thread);
  }
  std::shared_ptr<Job>& end = first_ == nullptr ? first_ : last_->next_;
  last_ = job.get();
  end = std::move(job);
  ++waiting_jobs_;
  scheduled_.notify_one();
}

void StreamThreads::finish_job() {
  const std::scoped_lock lock(mutex_);
  ++free_threads_;
}

void StreamThreads::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    scheduled_.wait(lock, [&] { return first_ != nullptr || free_threads_ > streams_; });
    --free_threads_;
    if (first_ == nullptr) {
      --threads_;
      if (free_threads_ > streams_) scheduled_.notify_one();
      return;
    }
    const std::shared_ptr<Job> job = std::move(first_);
    first_ = std::move(job->next_);
    --waiting_jobs_;
    lock.unlock();
    job->run();
  }
}

}  // namespace cupola::host
