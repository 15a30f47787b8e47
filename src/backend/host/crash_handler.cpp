#include "backend/host/crash_handler.h"

#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>

#include "base/error.h"
#include "base/process.h"

namespace cupola::host {
namespace {

using SignalAction = struct sigaction;

// g++ turns what it can prove undefined into an illegal instruction, which is a breakpoint on ARM.
constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

// Enough for the handler that comes before or after ours, such as one that prints a traceback.
constexpr size_t kSignalStackSize = size_t{256} << 10;

constinit std::array<SignalAction, NSIG> previous_actions{};
constinit bool has_installed = false;

// Not a thread_local: in a library that was loaded late, a thread's first use of one may call malloc.
constinit pthread_key_t catcher_key{};

// Does what the system would have done without our handler.
void pass_on(int signal, siginfo_t* info, void* context) {
  SignalAction& kept = previous_actions[static_cast<size_t>(signal)];
  const SignalAction previous = kept;
  const bool was_sent = info->si_code <= 0;
  if (previous.sa_handler == SIG_IGN && was_sent) return;
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    (void)std::signal(signal, SIG_DFL);
    // A faulting instruction runs again on return, so a core file shows the real place.
    if (was_sent || signal == SIGTRAP) (void)raise(signal);
    return;
  }
  const auto flags = static_cast<unsigned>(previous.sa_flags);
  if ((flags & SA_RESETHAND) != 0) kept = {};
  sigset_t blocked = previous.sa_mask;
  if ((flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  (flags & SA_SIGINFO) != 0 ? previous.sa_sigaction(signal, info, context) : previous.sa_handler(signal);
}

void on_signal(int signal, siginfo_t* info, void* context) {
  auto* catcher = static_cast<CrashCatcher*>(pthread_getspecific(catcher_key));
  // A handler that was installed after ours, such as Python's faulthandler, passes a crash on with raise().
  if (catcher != nullptr && (info->si_code > 0 || info->si_code == SI_TKILL)) {
    // The catcher does not return, so the system never restores the mask.
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
    const bool has_address = info->si_code > 0 && info->si_code != SI_KERNEL;
    catcher->on_crash({signal, has_address ? info->si_addr : nullptr, has_address});
  }
  pass_on(signal, info, context);
}

struct InstallLock {
  std::mutex mutex;
};

}  // namespace

void handle_crashes() {
  const std::scoped_lock lock(per_process<InstallLock>().mutex);
  if (!has_installed) {
    if (const int error = pthread_key_create(&catcher_key, nullptr))
      fail_with_errno(error, "cannot prepare to catch a kernel's crashes");
  }
  SignalAction ours{};
  ours.sa_sigaction = on_signal;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : kCrashSignals) {
    SignalAction current{};
    sigaction(signal, nullptr, &current);
    // A later handler may pass signals on to ours, and so must not be put behind it as well.
    if (has_installed && current.sa_handler != SIG_DFL) continue;
    previous_actions[static_cast<size_t>(signal)] = current;
    sigaction(signal, &ours, nullptr);
  }
  has_installed = true;
}

CrashCatcher::CrashCatcher() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0)
    signal_stack_ = std::make_unique_for_overwrite<std::byte[]>(kSignalStackSize);
  if (const int error = pthread_setspecific(catcher_key, this))
    fail_with_errno(error, "cannot prepare to catch a kernel's crashes");
  if (signal_stack_ == nullptr) return;
  stack = {.ss_sp = signal_stack_.get(), .ss_flags = 0, .ss_size = kSignalStackSize};
  sigaltstack(&stack, nullptr);
}

CrashCatcher::~CrashCatcher() {
  pthread_setspecific(catcher_key, nullptr);
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  if (signal_stack_ != nullptr) sigaltstack(&none, nullptr);
}

}  // namespace cupola::host
