#include "base/callback_pause.h"

#include "base/callback_gate.h"
#include "base/error.h"

namespace cupola {
namespace {

constinit thread_local CallbackPause* outermost = nullptr;

}  // namespace

CallbackPause::CallbackPause() {
  if (outermost == nullptr) outermost = this;
}

CallbackPause::~CallbackPause() {
  if (outermost != this) return;
  outermost = nullptr;
  for (const auto& callback : waiting_) quietly([&] { CallbackGate::pass(callback); });
}

void CallbackPause::run_outside(Call call) noexcept {
  const CallbackPause pause;
  outermost->waiting_.splice(outermost->waiting_.end(), call.node_);
}

}  // namespace cupola
