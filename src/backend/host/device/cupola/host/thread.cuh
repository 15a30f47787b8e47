// Which thread is running, and how it waits for the others.
#pragma once

#include <cupola/vector_types.h>
#include <cupola/host/abi.cuh>
#include <cupola/host/declare.cuh>

// Keeps a function free of the calls that hooks.cuh asks the compiler for.
#ifdef __clang__
#define CUPOLA_UNINSTRUMENTED \
  __attribute__((no_sanitize("thread", "undefined"), disable_sanitizer_instrumentation))
#else
#define CUPOLA_UNINSTRUMENTED __attribute__((no_sanitize("thread", "undefined")))
#endif

// In a module that is checked, the accesses of Cupola's own functions are not. One that calls the library has
// a frame of its own, from which the library finds the calls that led to it.
#ifdef CUPOLA_CHECKED
#define CUPOLA_UNCHECKED CUPOLA_UNINSTRUMENTED inline
#define CUPOLA_NOTE_FRAME() (::cupola_host::block->frame = __builtin_frame_address(0))
#ifdef __clang__
// One barrier in the source must stay one call, since the checker tells barriers apart by their addresses.
#define CUPOLA_CALLS_LIBRARY __attribute__((noinline, nomerge, noduplicate)) CUPOLA_UNCHECKED
#else
#define CUPOLA_CALLS_LIBRARY __attribute__((noinline)) CUPOLA_UNCHECKED
#endif
#else
#define CUPOLA_UNCHECKED inline
#define CUPOLA_NOTE_FRAME() static_cast<void>(0)
#define CUPOLA_CALLS_LIBRARY inline
#endif

// With internal linkage and their addresses never taken, these cannot alias a kernel's pointers. So they stay
// in registers, and the loop over a block's threads can be vectorized.
#if defined CUPOLA_CHECKED && defined __OPTIMIZE__ && !defined __clang__
// The reads of a constant are not instrumented. So kernels see constants, and Cupola sets them by other
// names.
#define CUPOLA_INDEX(Type, name)                                                                     \
  namespace cupola_host {                                                                            \
  static __thread Type name __asm__("cupola_" #name) __attribute__((used));                          \
  }                                                                                                  \
  extern const __thread Type name __attribute__((visibility("hidden"), tls_model("local-dynamic"))); \
  __asm__(".set " #name ", cupola_" #name)
#else
#define CUPOLA_INDEX(Type, name) static __thread Type name
#endif
CUPOLA_INDEX(uint3, threadIdx);
CUPOLA_INDEX(uint3, blockIdx);
CUPOLA_INDEX(dim3, blockDim);
CUPOLA_INDEX(dim3, gridDim);
#undef CUPOLA_INDEX
static constexpr int warpSize = 32;

namespace cupola_host {

static __thread Block* block;
// Set when a thread wakes: by then another fiber has taken over the threads after it.
static __thread bool has_waited;
// Whether the loop over threads keeps Block::running_thread.
static __thread bool names_threads;
// The running thread's local variables are below this.
static __thread const void* stack_top;

CUPOLA_UNCHECKED unsigned thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
CUPOLA_UNCHECKED unsigned lane() { return thread_rank() % warpSize; }

// When a vectorized loop crashes, the library runs its threads again one by one to find the culprit. So
// before an effect that must not happen twice, the loop starts to say which thread is running. In a kernel
// with no such effect, the compiler removes all of this.
CUPOLA_UNCHECKED void note_effect() {
  names_threads = true;
  block->running_thread = thread_rank();
}

// Spans a call that lets other threads run.
struct Waiting {
  uint3 index;
  const void* top;
  CUPOLA_UNCHECKED Waiting() : index(threadIdx), top(stack_top) {}
  CUPOLA_UNCHECKED ~Waiting() {
    threadIdx = index;
    stack_top = top;
    has_waited = true;
  }
};

// Returns for how many threads the predicate held.
CUPOLA_CALLS_LIBRARY unsigned barrier(bool predicate) {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  block->barrier(block, thread_rank(), predicate);
  return block->agreed;
}

CUPOLA_CALLS_LIBRARY void grid_barrier() {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  block->grid_barrier(block, thread_rank());
}

struct Gathered {
  const unsigned long long* values;  // by lane; good until this thread next waits
  unsigned lanes;                    // those that took part
};

CUPOLA_CALLS_LIBRARY Gathered exchange(unsigned mask, unsigned long long value) {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  const unsigned thread = thread_rank();
  block->exchange(block, thread, mask, value);
  const Meeting& meeting = block->meetings[thread / warpSize];
  return {meeting.values, meeting.lanes[thread % warpSize]};
}

CUPOLA_UNCHECKED unsigned converge(unsigned site) {
  const Waiting waiting;
  const unsigned thread = thread_rank();
  block->converge(block, thread, site);
  return block->meetings[thread / warpSize].lanes[thread % warpSize];
}

CUPOLA_UNCHECKED void yield() {
  const Waiting waiting;
  block->yield(block, thread_rank());
}

// For an operation that a loop may repeat until another thread acts. A thread that does many gives way.
CUPOLA_UNCHECKED void may_be_spinning() {
  constexpr unsigned kPatience = 128;
  static __thread unsigned spinner, spins;
  if (spinner != thread_rank()) {
    spinner = thread_rank();
    spins = 0;
  } else if (++spins % kPatience == 0) {
    yield();
  }
}

[[noreturn]] inline void trap(const char* message, bool is_assertion = false) {
  block->trap(block, thread_rank(), message, is_assertion);
  __builtin_unreachable();
}

#ifdef CUPOLA_CHECKED
// Of the atomic operation that is under way.
static __thread Scope atomic_scope;

CUPOLA_CALLS_LIBRARY void note_undefined(Undefined what, long value = 0, const char* type = "") {
  CUPOLA_NOTE_FRAME();
  block->checks->undefined(block, what, value, type);
}
#else
inline void note_undefined(Undefined) {}
#endif

// What an `extern __shared__` declaration is bound to.
struct DynamicShared {
  template <class T>
  operator T&() const {
    return *static_cast<T*>(block->dynamic_shared);
  }
};

}  // namespace cupola_host

inline void __syncthreads() { cupola_host::barrier(false); }
inline int __syncthreads_count(int predicate) { return cupola_host::barrier(predicate); }
inline int __syncthreads_or(int predicate) { return cupola_host::barrier(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return cupola_host::barrier(!predicate) == 0; }
inline void __barrier_sync(unsigned /*barrier*/) { __syncthreads(); }

[[noreturn]] inline void __trap() { cupola_host::trap("it called __trap()"); }
[[noreturn]] inline void __brkpt() { cupola_host::trap("it called __brkpt()"); }
inline void __prof_trigger(int /*counter*/) {}
