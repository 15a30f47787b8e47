// Which thread is running, and how it waits for the others.
#pragma once

#include <cupola/vector_types.h>
#include <cupola/host/abi.cuh>
#include <cupola/host/declare.cuh>

// Keeps a function free of the calls that lockstep.cuh asks the compiler for.
#define CUPOLA_UNINSTRUMENTED __attribute__((no_sanitize_thread))

// With internal linkage and their addresses never taken, these cannot alias a kernel's pointers. So they stay
// in registers, and the loop over a block's threads can be vectorized.
static __thread uint3 threadIdx;
static __thread uint3 blockIdx;
static __thread dim3 blockDim;
static __thread dim3 gridDim;
static constexpr int warpSize = 32;

namespace cupola_host {

static __thread Block* block;
// Set when a thread wakes: by then another fiber has taken over the threads after it.
static __thread bool has_waited;
// Whether the loop over threads keeps Block::running_thread.
static __thread bool names_threads;
// The running thread's local variables are below this.
static __thread const void* stack_top;

inline unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
inline unsigned lane() { return thread_rank() % warpSize; }

// When a vectorized loop crashes, the library runs its threads again one by one to find the culprit. So
// before an effect that must not happen twice, the loop starts to say which thread is running. In a kernel
// with no such effect, the compiler removes all of this.
inline void note_effect() {
  names_threads = true;
  block->running_thread = thread_rank();
}

// Spans a call that lets other threads run.
struct Waiting {
  uint3 index = threadIdx;
  const void* top = stack_top;
  ~Waiting() {
    threadIdx = index;
    stack_top = top;
    has_waited = true;
  }
};

inline Tally barrier(bool predicate) {
  const Waiting waiting;
  return block->barrier(block, thread_rank(), predicate);
}

inline void grid_barrier() {
  const Waiting waiting;
  block->grid_barrier(block, thread_rank());
}

inline Gathered exchange(unsigned mask, unsigned long long value) {
  const Waiting waiting;
  return block->exchange(block, thread_rank(), mask, value);
}

inline unsigned converge(unsigned site) {
  const Waiting waiting;
  return block->converge(block, thread_rank(), site);
}

inline void yield() {
  const Waiting waiting;
  block->yield(block, thread_rank());
}

// For an operation that a loop may repeat until another thread acts. A thread that does many gives way.
inline void may_be_spinning() {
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

// What an `extern __shared__` declaration is bound to.
struct DynamicShared {
  template <class T>
  operator T&() const {
    return *static_cast<T*>(block->dynamic_shared);
  }
};

}  // namespace cupola_host

inline void __syncthreads() { cupola_host::barrier(false); }
inline int __syncthreads_count(int predicate) { return cupola_host::barrier(predicate).agreed; }
inline int __syncthreads_or(int predicate) { return cupola_host::barrier(predicate).agreed != 0; }
inline int __syncthreads_and(int predicate) { return cupola_host::barrier(!predicate).agreed == 0; }
inline void __barrier_sync(unsigned /*barrier*/) { __syncthreads(); }

[[noreturn]] inline void __trap() { cupola_host::trap("it called __trap()"); }
[[noreturn]] inline void __brkpt() { cupola_host::trap("it called __brkpt()"); }
inline void __prof_trigger(int /*counter*/) {}
