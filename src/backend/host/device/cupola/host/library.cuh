// The parts of the C library that act otherwise in device code. bare_library.cuh or system_library.cuh has
// the rest.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

// Under other names, which leaves the usual ones to the source.
namespace libc {
struct Time {
  long seconds, nanoseconds;
};
extern void* output __asm__("stdout") __attribute__((visibility("default")));
int print(void* stream, const char* format, ...) __asm__("fprintf");
int format(char* text, size_t size, const char* format, ...) __asm__("snprintf");
int flush(void* stream) __asm__("fflush");
int read_clock(int clock, Time*) __asm__("clock_gettime");
int yield() __asm__("sched_yield");
void* allocate_aligned(size_t alignment, size_t size) __asm__("memalign");
void* allocate(size_t size) __asm__("__real_malloc");
void release(void* memory) __asm__("__real_free");
}  // namespace libc

// Comes before a call that takes one of the C library's locks, which a crash would leave locked. If the stack
// is nearly used up, it overflows here instead.
CUPOLA_UNCHECKED void before_locking() {
  constexpr int kStackNeeded = 32 << 10;
  static_cast<void>(*(static_cast<const volatile char*>(__builtin_frame_address(0)) - kStackNeeded));
}

#ifdef CUPOLA_CHECKED
CUPOLA_CALLS_LIBRARY void* allocate(size_t size, size_t alignment = 16) {
  before_locking();
  CUPOLA_NOTE_FRAME();
  return block->checks->allocate(block, size, alignment);
}
CUPOLA_CALLS_LIBRARY void release(void* memory) {
  before_locking();
  CUPOLA_NOTE_FRAME();
  block->checks->release(block, memory);
}
CUPOLA_UNCHECKED void before_output() { block->checks->before_output(block); }
#else
inline void* allocate(size_t size) { return before_locking(), libc::allocate(size); }
inline void* allocate(size_t size, size_t alignment) {
  return before_locking(), libc::allocate_aligned(alignment, size);
}
inline void release(void* memory) {
  if (block->one_by_one) return;  // it has been freed once already
  before_locking();
  libc::release(memory);
}
inline void before_output() { note_effect(); }
#endif

}  // namespace cupola_host

[[noreturn]] __attribute__((cold)) inline void __assertfail(const char* expression, const char* file,
                                                            unsigned line, const char* /*function*/,
                                                            size_t /*character size*/) {
  char message[1024];
  __builtin_snprintf(message, sizeof message, "%s:%u: assertion `%s` failed", file, line, expression);
  cupola_host::trap(message, true);
}

// In nanoseconds, like a GPU that runs at 1 GHz.
inline long long clock64() {
  constexpr int kMonotonic = 1;
  cupola_host::libc::Time now;
  cupola_host::libc::read_clock(kMonotonic, &now);
  return now.seconds * 1000000000 + now.nanoseconds;
}

// CUDA allows any sleep from none to twice what was asked. What matters is that other threads run.
inline void __nanosleep(unsigned /*nanoseconds*/) {
  cupola_host::libc::yield();
  cupola_host::yield();
}

inline void* __nv_aligned_device_malloc(size_t size, size_t alignment) {
  return cupola_host::allocate(size, alignment);
}

#ifndef CUPOLA_HOST_CODE

// The linker sends a module's calls of malloc and free here.
extern "C" __attribute__((used)) inline void* __wrap_malloc(size_t size) {
  return cupola_host::allocate(size);
}
extern "C" __attribute__((used)) inline void __wrap_free(void* memory) { cupola_host::release(memory); }

// It sends this one here too, which would have a __shared__ variable destroyed when its OS thread exits. A
// GPU never destroys one.
extern "C" __attribute__((used)) inline int __wrap___cxa_thread_atexit(void (*)(void*), void*, void*) {
  return 0;
}

// Returns the number of arguments, as CUDA's does.
template <class... Args>
CUPOLA_UNCHECKED int printf(const char* format, Args... args) {
  namespace libc = cupola_host::libc;
  if (format == nullptr) return -1;
  cupola_host::before_output();
  cupola_host::before_locking();
  libc::format(nullptr, 0, format, args...);  // a wild %s crashes here, with no lock held
  libc::print(libc::output, format, args...);
  libc::flush(libc::output);
  return sizeof...(args);
}

inline clock_t clock() { return clock64(); }

#endif
