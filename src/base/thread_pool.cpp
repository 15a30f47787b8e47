#include "base/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <thread>

#include "base/error.h"
#include "base/process.h"

namespace cupola {

size_t usable_threads() {
  constexpr size_t kMostThreads = 1024;
  if (const auto setting = environment("CUPOLA_THREADS")) {
    size_t threads = 0;
    const char* end = setting->data() + setting->size();
    if (std::from_chars(setting->data(), end, threads).ptr != end || threads == 0 || threads > kMostThreads) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "CUPOLA_THREADS is ", quote(*setting),
           ", but must be a number from 1 to ", kMostThreads);
    }
    return threads;
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<size_t>(CPU_COUNT(&allowed));
  return std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMostThreads);
}

void ThreadPool::share(Job& job) {
  job.helpers_wanted = std::min(job.helpers_wanted, max_threads_);
  if (job.helpers_wanted == 0) return job.run(job.closure);

  quietly([&] { offer(job); });  // with no helper, this thread does it all
  job.run(job.closure);

  std::unique_lock lock(mutex_);
  std::erase(offers_, &job);
  helper_finished_.wait(lock, [&] { return job.helpers_running == 0; });
}

void ThreadPool::offer(Job& job) {
  const std::scoped_lock lock(mutex_);
  offers_.push_back(&job);
  for (size_t i = 0; i < job.helpers_wanted; ++i) job_offered_.notify_one();
  for (; threads_started_ < job.helpers_wanted; ++threads_started_) {
    start_thread("cupola-worker", [this] { help_forever(); });
  }
}

void ThreadPool::help_forever() {
  std::unique_lock lock(mutex_);
  while (true) {
    job_offered_.wait(lock, [&] { return !offers_.empty(); });
    Job& job = *offers_.front();
    if (--job.helpers_wanted == 0) offers_.erase(offers_.begin());
    ++job.helpers_running;

    lock.unlock();
    job.run(job.closure);
    lock.lock();

    std::erase(offers_, &job);  // a run ends only when no work is left to take
    if (--job.helpers_running == 0) helper_finished_.notify_all();
  }
}

void run_side_by_side(size_t count, const std::function<void(size_t)>& work) {
  if (count == 0) return;
  std::vector<std::exception_ptr> errors(count);
  std::atomic<size_t> next = 0;
  per_process<ThreadPool>().share(count - 1, [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (const std::exception&) {
        errors[index] = std::current_exception();
      }
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error != nullptr) std::rethrow_exception(error);
  }
}

}  // namespace cupola
