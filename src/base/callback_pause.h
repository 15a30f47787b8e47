#pragma once

#include <functional>
#include <vector>

#include "base/immovable.h"

namespace cupola {

// A user's callback never runs under one of Cupola's locks. Code that may free or log while it holds one
// makes a pause first: this thread's callbacks then wait until its outermost pause ends.
class CallbackPause : Immovable {
 public:
  CallbackPause();
  ~CallbackPause();

  // Runs `callback` now, or when the pause ends.
  template <class Callback>
  static void run_outside(const Callback& callback) noexcept {
    try {
      run_or_keep(callback);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody to report to
    }
  }

 private:
  static void run_or_keep(std::function<void()> callback);

  std::vector<std::function<void()>> waiting_;
};

}  // namespace cupola
