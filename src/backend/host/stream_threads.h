#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/immovable.h"

namespace cupola::host {

// The threads that all streams share. Get it from per_process.
class StreamThreads : Immovable {
 public:
  // This many streams run at once, which is also the most hardware queues that a GPU gives a process.
  static constexpr size_t kMostThreads = 32;

  class Job {
   public:
    // Calls `finish_job` once, before anyone can see that it has ended.
    virtual void run() noexcept = 0;

   protected:
    ~Job() = default;

   private:
    friend StreamThreads;
    std::shared_ptr<Job> next_;  // a list through the jobs, so that scheduling needs no memory
  };

  // A thread that has no job ends, unless each such thread has an open stream that has had work.
  void add_stream();
  void remove_stream();

  // Fails only if there is no thread and none can start.
  void schedule(std::shared_ptr<Job> job);

  // Counts this thread as free already, so that a stream's next job starts no other.
  void finish_job();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable scheduled_;
  std::shared_ptr<Job> first_;
  Job* last_ = nullptr;
  size_t streams_ = 0;
  size_t waiting_jobs_ = 0;
  size_t threads_ = 0;
  size_t free_threads_ = 0;
};

}  // namespace cupola::host
