// For a module that uses `volatile`. Such code counts on a warp's lanes moving together, or spins until
// another thread acts, so each volatile access lets the other threads run first.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

// Set while the last access was a volatile store. The other lanes' stores then come before whatever that
// thread accesses next, volatile or not.
static __thread bool has_stored;
static __thread unsigned storing_thread;

// Lanes that have diverged meet again if those that are furthest behind run first. A lane inside a call is
// behind one that has returned from it, and otherwise the code's addresses give the order.
CUPOLA_UNINSTRUMENTED __attribute__((noinline)) static void keep_step(const void* address, const void* code,
                                                                      Access access) {
  const char* const frame = static_cast<const char*>(__builtin_frame_address(0));
  const void* const top = stack_top;
  if (address >= frame && address < top) return;  // a local variable
  if (address == &block->running_thread) return;
  has_stored = false;
  if (access <= Access::store && storing_thread != block->running_thread) return;
  const unsigned long long place =
      static_cast<unsigned long long>(frame - static_cast<const char*>(top)) << 32 |
      static_cast<unsigned>(static_cast<const char*>(code) - reinterpret_cast<const char*>(&keep_step) +
                            (1U << 31));
  const unsigned x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
  block->keep_step(block, block->running_thread, place);
  threadIdx.x = x, threadIdx.y = y, threadIdx.z = z;
  stack_top = top;
  has_waited = true;
  has_stored = access == Access::volatile_store;
  storing_thread = block->running_thread;
}

}  // namespace cupola_host
