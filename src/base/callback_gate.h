// Every call of a user's callback goes through here, so that they can all be stopped.
#pragma once

#include "base/immovable.h"

namespace cupola {

class CallbackGate : Immovable {
 public:
  template <class Callback>
  static void pass(const Callback& callback) {
    if (const CallbackGate gate; gate.is_open_) callback();
  }

  // Waits for the callbacks that are running. No other runs from then on.
  static void close();

 private:
  CallbackGate();
  ~CallbackGate();

  bool is_open_;
};

}  // namespace cupola
