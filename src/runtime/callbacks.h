// A user's C callbacks.
#pragma once

#include <cupola/interop.h>

#include "backend/command.h"
#include "base/callback_gate.h"
#include "base/callback_pause.h"
#include "base/error.h"
#include "base/handle_table.h"
#include "base/immovable.h"

namespace cupola {

// Calls back when it is destroyed. It is set only once nothing can fail, so a refused call never runs it.
class ReleaseNotice : Immovable {
 public:
  ReleaseNotice() = default;
  ~ReleaseNotice() {
    if (callback_ != nullptr)
      CallbackPause::run_outside([callback = callback_, user = user_] { callback(user); });
  }

  void set(cupola_release_callback callback, void* user) {
    callback_ = callback;
    user_ = user;
  }

 private:
  cupola_release_callback callback_ = nullptr;
  void* user_ = nullptr;
};

// Must outlive the work that its command is part of.
struct StreamCallback {
  cupola_stream_callback callback;
  void* user;

  backend::HostCall command() {
    const auto call = [](void* self) {
      const StreamCallback closure = *static_cast<StreamCallback*>(self);
      const handle_table::Deferral deferral;
      quietly([&] { CallbackGate::pass([&] { closure.callback(closure.user); }); });
    };
    return {call, this};
  }
};

}  // namespace cupola
