#include "base/process.h"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/error.h"
#include "base/immovable.h"

namespace cupola {

constinit std::atomic<uint32_t> detail::fork_count = 0;

namespace {

[[gnu::constructor]] void count_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++detail::fork_count; });
}

// A new thread inherits its creator's mask. Signals that report a thread's own crash stay open.
class SignalsBlocked : Immovable {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int crash : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF}) sigdelset(&blocked, crash);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool environment_switch(const char* name, bool by_default) {
  const auto text = environment(name);
  if (text && *text != "0" && *text != "1")
    fail(CUPOLA_ERROR_INVALID_VALUE, name, " is ", quote(*text), ", but must be 0 or 1");
  return text ? *text == "1" : by_default;
}

void start_thread(const char* name, std::function<void()> body) {
  const SignalsBlocked blocked;
  std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    std::fesetenv(FE_DFL_ENV);  // the creator may flush denormals, or round another way
    body();
  }).detach();
}

}  // namespace cupola
