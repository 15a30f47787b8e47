#pragma once

#include <functional>
#include <list>

#include "base/immovable.h"

namespace cupola {

// A user's callback never runs under one of Cupola's locks. Code that may free or log while it holds one
// makes a pause first: this thread's callbacks then wait until its outermost pause ends.
class CallbackPause : Immovable {
 public:
  CallbackPause();
  ~CallbackPause();

  // A callback with its own room to wait in, so that running it later needs no memory.
  class Call {
   public:
    Call() : node_(1) {}
    explicit Call(std::function<void()> callback) : Call() { node_.front() = std::move(callback); }
    std::function<void()>& callback() { return node_.front(); }

   private:
    friend CallbackPause;
    std::list<std::function<void()>> node_;
  };

  // Runs it now, or when the pause ends.
  static void run_outside(Call call) noexcept;

 private:
  std::list<std::function<void()>> waiting_;
};

}  // namespace cupola
