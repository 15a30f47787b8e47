#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

#include "base/immovable.h"

namespace cupola {

// The processors that this process may use, or $CUPOLA_THREADS.
size_t usable_threads();

// Threads that help whoever calls `share`. Get it from per_process.
class ThreadPool : Immovable {
 public:
  // Runs `work` on this thread and on up to `helpers` idle ones, and returns when all of them have. The runs
  // divide the job among themselves, and none may count on another starting. `work` must not throw.
  template <class Work>
  void share(size_t helpers, const Work& work) {
    Job job{[](const void* closure) { (*static_cast<const Work*>(closure))(); }, &work, helpers};
    share(job);
  }

 private:
  struct Job {
    void (*run)(const void*);
    const void* closure;
    size_t helpers_wanted;
    size_t helpers_running = 0;
  };

  void share(Job& job);
  void offer(Job& job);
  void help_forever();

  std::mutex mutex_;
  std::condition_variable job_offered_;
  std::condition_variable helper_finished_;
  std::vector<Job*> offers_;
  size_t threads_started_ = 0;
  const size_t max_threads_ = usable_threads() - 1;
};

// Calls `work` with each index below `count`, on the pool. When all are done, it throws the first one's
// error.
void run_side_by_side(size_t count, const std::function<void(size_t)>& work);

}  // namespace cupola
