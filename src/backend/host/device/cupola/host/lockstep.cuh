// For a module that uses `volatile`. Such code counts on a warp's lanes moving together, or spins until
// another thread acts, so each volatile access lets the other threads run first.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

// Lanes that have diverged meet again if those that are furthest behind run first. A lane inside a call is
// behind one that has returned from it, and otherwise the code's addresses give the order.
//
// After a volatile store, Block::storing_thread names its thread. The other lanes' stores then come before
// whatever that thread accesses next, volatile or not.
CUPOLA_UNINSTRUMENTED __attribute__((noinline)) static void keep_step(const void* address, const void* code,
                                                                      Access access) {
  const char* const frame = static_cast<const char*>(__builtin_frame_address(0));
  const void* const top = stack_top();
  if (address >= frame && address < top) return;  // a local variable
  const Waiting waiting;
  const unsigned long long place =
      static_cast<unsigned long long>(frame - static_cast<const char*>(top)) << 32 |
      static_cast<unsigned>(static_cast<const char*>(code) - reinterpret_cast<const char*>(&keep_step) +
                            (1U << 31));
  waiting.block->keep_step(waiting.block, waiting.thread, place);
  waiting.block->storing_thread = access == Access::volatile_store ? waiting.thread : kUnknownThread;
}

}  // namespace cupola_host
