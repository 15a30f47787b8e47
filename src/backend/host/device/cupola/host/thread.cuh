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

#if defined CUPOLA_CHECKED || defined CUPOLA_LOCKSTEP
#define CUPOLA_HOOKED
#endif

// In a module that has hooks, the accesses of Cupola's own functions call none. One that calls the library
// has a frame of its own, from which the checker finds the calls that led to it.
#ifdef CUPOLA_HOOKED
#define CUPOLA_UNCHECKED CUPOLA_UNINSTRUMENTED inline
#ifdef __clang__
// One barrier in the source must stay one call, since the checker tells barriers apart by their addresses.
#define CUPOLA_CALLS_LIBRARY __attribute__((noinline, nomerge, noduplicate)) CUPOLA_UNCHECKED
#else
#define CUPOLA_CALLS_LIBRARY __attribute__((noinline)) CUPOLA_UNCHECKED
#endif
#else
#define CUPOLA_UNCHECKED inline
#define CUPOLA_CALLS_LIBRARY inline
#endif

#ifdef CUPOLA_CHECKED
#define CUPOLA_NOTE_FRAME() (::cupola_host::stack_top()->block->frame = __builtin_frame_address(0))
#else
#define CUPOLA_NOTE_FRAME() static_cast<void>(0)
#endif

// With internal linkage and their addresses never taken, the running thread's variables cannot alias a
// kernel's pointers. So they stay in registers, and the loop over a block's threads can be vectorized. The
// units of a link must instead share one copy of each, and of each hook.
#ifdef CUPOLA_UNIT
#define CUPOLA_ONE_COPY __attribute__((weak))
#define CUPOLA_PER_THREAD CUPOLA_ONE_COPY __thread
#define CUPOLA_ALIAS(name) ".weak " #name "\n.hidden " #name "\n.set " #name
#else
#define CUPOLA_ONE_COPY
#define CUPOLA_PER_THREAD static __thread
#define CUPOLA_ALIAS(name) ".set " #name
#endif

#if defined CUPOLA_HOOKED && defined __OPTIMIZE__ && !defined __clang__
// The reads of a constant are not instrumented. So kernels see constants, and Cupola sets them by other
// names.
#define CUPOLA_INDEX(Type, name)                                                                     \
  namespace cupola_host {                                                                            \
  CUPOLA_PER_THREAD Type name __asm__("cupola_" #name) __attribute__((used));                        \
  }                                                                                                  \
  extern const __thread Type name __attribute__((visibility("hidden"), tls_model("local-dynamic"))); \
  __asm__(CUPOLA_ALIAS(name) ", cupola_" #name)
#else
#define CUPOLA_INDEX(Type, name) CUPOLA_PER_THREAD Type name
#endif
CUPOLA_INDEX(uint3, threadIdx);
CUPOLA_INDEX(uint3, blockIdx);
CUPOLA_INDEX(dim3, blockDim);
CUPOLA_INDEX(dim3, gridDim);
#undef CUPOLA_INDEX
#undef CUPOLA_ALIAS
static constexpr int warpSize = 32;

namespace cupola_host {

CUPOLA_PER_THREAD Block* block;
// Whether the loop over threads keeps Block::running_thread.
CUPOLA_PER_THREAD bool names_threads;

// Always part of its caller's frame, and so of a hook or of the loop over threads.
#define CUPOLA_IN_FRAME CUPOLA_UNINSTRUMENTED __attribute__((always_inline)) inline

// The running thread's local variables are below this.
CUPOLA_IN_FRAME const StackTop* stack_top() {
  return reinterpret_cast<StackTop*>(StackTop::above(reinterpret_cast<unsigned long>(__builtin_dwarf_cfa())));
}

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

// `Waiting` spans a call that lets other threads run. The loop over a block's threads calls `start_thread`,
// and stops after one that `has_waited`: by then another fiber has taken over the threads after it.
#ifdef CUPOLA_HOOKED
// No kernel is inlined here, so each use of a thread-local variable would take a call. The library puts
// threadIdx back.
struct Waiting {
  Block* const block;
  const unsigned thread;
  CUPOLA_IN_FRAME Waiting() : block(stack_top()->block), thread(block->running_thread) {}
};

CUPOLA_IN_FRAME void start_thread(Block* current, unsigned x, unsigned y, unsigned z) {
  *static_cast<uint3*>(current->thread_index) = {x, y, z};
  current->running_thread = x + current->block_dim.x * (y + current->block_dim.y * z);
}
CUPOLA_IN_FRAME bool has_waited(const Block* current) { return !current->is_starting; }
#else
// The compiler can tell when a kernel never sets this.
CUPOLA_PER_THREAD bool has_woken;

struct Waiting {
  Block* const block = cupola_host::block;
  const unsigned thread = thread_rank();
  const uint3 index = threadIdx;
  ~Waiting() {
    threadIdx = index;
    has_woken = true;
  }
};

CUPOLA_IN_FRAME void start_thread(Block* current, unsigned x, unsigned y, unsigned z) {
  threadIdx = {x, y, z};
  has_woken = false;
  if (names_threads) current->running_thread = thread_rank();
}
CUPOLA_IN_FRAME bool has_waited(const Block*) { return has_woken; }
#endif

// With a tail call, the switch goes straight back to the kernel. But the checker needs the frame.
#if defined CUPOLA_LOCKSTEP && !defined CUPOLA_CHECKED && !defined __clang__
__attribute__((optimize("optimize-sibling-calls")))
#endif
CUPOLA_CALLS_LIBRARY void
barrier(bool predicate) {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  waiting.block->barrier(waiting.block, waiting.thread, predicate);
}

// A barrier that returns for how many threads the predicate held.
CUPOLA_CALLS_LIBRARY unsigned count_at_barrier(bool predicate) {
  barrier(predicate);
  return block->agreed;
}

// The same for the whole warps that make up `count` threads. One that only arrives waits just for its warp.
CUPOLA_CALLS_LIBRARY unsigned part_barrier(unsigned number, unsigned count, bool waits,
                                           bool predicate = false) {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  waiting.block->part_barrier(waiting.block, waiting.thread, number, count, waits, predicate);
  return waiting.block->meetings[waiting.thread / warpSize].values[waiting.thread % warpSize];
}

CUPOLA_CALLS_LIBRARY void grid_barrier() {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  waiting.block->grid_barrier(waiting.block, waiting.thread);
}

struct Gathered {
  const unsigned long long* values;  // by lane; good until this thread next waits
  unsigned lanes;                    // those that took part
};

CUPOLA_CALLS_LIBRARY Gathered exchange(unsigned mask, unsigned long long value) {
  CUPOLA_NOTE_FRAME();
  const Waiting waiting;
  waiting.block->exchange(waiting.block, waiting.thread, mask, value);
  const Meeting& meeting = waiting.block->meetings[waiting.thread / warpSize];
  return {meeting.values, meeting.lanes[waiting.thread % warpSize]};
}

CUPOLA_UNCHECKED unsigned converge(unsigned site) {
  const Waiting waiting;
  waiting.block->converge(waiting.block, waiting.thread, site);
  return waiting.block->meetings[waiting.thread / warpSize].lanes[waiting.thread % warpSize];
}

CUPOLA_UNCHECKED void yield() {
  const Waiting waiting;
  waiting.block->yield(waiting.block, waiting.thread);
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
CUPOLA_PER_THREAD Scope atomic_scope;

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
inline int __syncthreads_count(int predicate) { return cupola_host::count_at_barrier(predicate); }
inline int __syncthreads_or(int predicate) { return cupola_host::count_at_barrier(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return cupola_host::count_at_barrier(!predicate) == 0; }
inline void __barrier_sync(unsigned /*barrier*/) { __syncthreads(); }
inline void __barrier_sync_count(unsigned barrier, unsigned count) {
  cupola_host::part_barrier(barrier, count, true);
}

// On the host a launch starts only once the one before it has ended.
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}

[[noreturn]] inline void __trap() { cupola_host::trap("it called __trap()"); }
[[noreturn]] inline void __brkpt() { cupola_host::trap("it called __brkpt()"); }
inline void __prof_trigger(int /*counter*/) {}
