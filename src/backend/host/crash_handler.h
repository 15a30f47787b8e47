// Catches the signals that a kernel raises on the CPU, and passes all others to the handler that was there.
#pragma once

#include <cstddef>
#include <memory>

#include "base/immovable.h"

namespace cupola::host {

struct Crash {
  int signal = 0;
  const void* address = nullptr;
  // False where the processor gives none, as for a misaligned access.
  bool has_address = false;
};

// Installs the handlers, at the first call and whenever the program has since gone back to the default
// action.
void handle_crashes();

// Receives the crashes of the thread that made it.
class CrashCatcher : Immovable {
 public:
  // Called inside the signal handler. It returns only if the thread was not running a kernel.
  virtual void on_crash(const Crash& crash) = 0;

 protected:
  CrashCatcher();
  ~CrashCatcher();

 private:
  // Where the handler runs when a kernel has used up its own stack. Null if the thread had one already.
  std::unique_ptr<std::byte[]> signal_stack_;
};

}  // namespace cupola::host
