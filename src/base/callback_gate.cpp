#include "base/callback_gate.h"

#include <condition_variable>
#include <mutex>

#include "base/error.h"
#include "base/process.h"

namespace cupola {
namespace {

struct Gate {
  std::mutex mutex;
  std::condition_variable emptied;
  size_t running = 0;
  bool closed = false;
};

constinit thread_local size_t running_here = 0;

}  // namespace

CallbackGate::CallbackGate() {
  auto& gate = InPlacePerProcess<Gate>::get();
  const std::scoped_lock lock(gate.mutex);
  is_open_ = !gate.closed;
  ++gate.running;
  ++running_here;
}

CallbackGate::~CallbackGate() {
  auto& gate = InPlacePerProcess<Gate>::get();
  const std::scoped_lock lock(gate.mutex);
  --running_here;
  if (gate.running > 0) --gate.running;  // a callback may have forked
  if (gate.running == 0) gate.emptied.notify_all();
}

void CallbackGate::close() {
  if (running_here > 0) fail(CUPOLA_ERROR_INVALID_STATE, "callbacks cannot be stopped from inside one");
  auto& gate = InPlacePerProcess<Gate>::get();
  std::unique_lock lock(gate.mutex);
  gate.closed = true;
  gate.emptied.wait(lock, [&] { return gate.running == 0; });
}

}  // namespace cupola
