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
    if (call_.callback()) CallbackPause::run_outside(std::move(call_));
  }

  void set(cupola_release_callback callback, void* user) noexcept {
    // Two pointers fit inside a std::function.
    if (callback != nullptr) call_.callback() = [callback, user] { callback(user); };
  }

 private:
  CallbackPause::Call call_;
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
