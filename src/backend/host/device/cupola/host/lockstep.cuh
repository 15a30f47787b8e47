// For a module that uses `volatile`. Such code counts on a warp's lanes moving together, or spins until
// another thread acts, so each volatile access lets the other threads run first.
//
// Only ThreadSanitizer's instrumentation tells volatile accesses from the rest. Its runtime is not linked:
// these are the functions that it calls.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

// Set while the last access was a volatile store. The other lanes' stores then come before whatever that
// thread accesses next, volatile or not.
static __thread bool has_stored;
static __thread unsigned storing_thread;

enum class Access { plain, volatile_load, volatile_store };

// Lanes that have diverged meet again if those that are furthest behind run first. A lane inside a call is
// behind one that has returned from it, and otherwise the code's addresses give the order.
CUPOLA_UNINSTRUMENTED __attribute__((noinline)) static void keep_step(const void* address, const void* code,
                                                                      Access access) {
  const char* const frame = static_cast<const char*>(__builtin_frame_address(0));
  const void* const top = stack_top;
  if (address >= frame && address < top) return;  // a local variable
  if (address == &block->running_thread) return;
  has_stored = false;
  if (access == Access::plain && storing_thread != block->running_thread) return;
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

#define CUPOLA_HOOK extern "C" CUPOLA_UNINSTRUMENTED __attribute__((used, noinline, visibility("hidden")))

// The empty statement stops a tail call, which would change the depth of the stack.
#define CUPOLA_STEP(name, access)                                                                      \
  CUPOLA_HOOK void name(void* address) {                                                               \
    if (cupola_host::Access::access == cupola_host::Access::plain && !cupola_host::has_stored) return; \
    cupola_host::keep_step(address, __builtin_return_address(0), cupola_host::Access::access);         \
    __asm__ volatile("");                                                                              \
  }

#define CUPOLA_ACCESSES(prefix, size)                     \
  CUPOLA_STEP(prefix##read##size, plain)                  \
  CUPOLA_STEP(prefix##write##size, plain)                 \
  CUPOLA_STEP(prefix##volatile_read##size, volatile_load) \
  CUPOLA_STEP(prefix##volatile_write##size, volatile_store)

#define CUPOLA_SIZES(prefix) \
  CUPOLA_ACCESSES(prefix, 1) \
  CUPOLA_ACCESSES(prefix, 2) CUPOLA_ACCESSES(prefix, 4) CUPOLA_ACCESSES(prefix, 8) CUPOLA_ACCESSES(prefix, 16)

CUPOLA_SIZES(__tsan_)
CUPOLA_HOOK void __tsan_init() {}
CUPOLA_HOOK void __tsan_vptr_update(void*, void*) {}

#ifdef __clang__
CUPOLA_SIZES(__tsan_unaligned_)
CUPOLA_HOOK void __tsan_vptr_read(void*) {}
#else
CUPOLA_HOOK void __tsan_read_range(void*, long) {}
CUPOLA_HOOK void __tsan_write_range(void*, long) {}

// g++ cannot be told to leave the atomics alone.
#define CUPOLA_ATOMICS(bits, T)                                                               \
  CUPOLA_HOOK T __tsan_atomic##bits##_load(const volatile void* address, int) {               \
    return __atomic_load_n(static_cast<const volatile T*>(address), __ATOMIC_SEQ_CST);        \
  }                                                                                           \
  CUPOLA_HOOK void __tsan_atomic##bits##_store(volatile void* address, T value, int) {        \
    __atomic_store_n(static_cast<volatile T*>(address), value, __ATOMIC_SEQ_CST);             \
  }                                                                                           \
  CUPOLA_UPDATE(bits, T, exchange, exchange_n)                                                \
  CUPOLA_UPDATE(bits, T, fetch_add, fetch_add)                                                \
  CUPOLA_UPDATE(bits, T, fetch_sub, fetch_sub) CUPOLA_UPDATE(bits, T, fetch_and, fetch_and)   \
      CUPOLA_UPDATE(bits, T, fetch_or, fetch_or) CUPOLA_UPDATE(bits, T, fetch_xor, fetch_xor) \
          CUPOLA_EXCHANGE(bits, T, weak) CUPOLA_EXCHANGE(bits, T, strong)

#define CUPOLA_UPDATE(bits, T, hook, builtin)                                              \
  CUPOLA_HOOK T __tsan_atomic##bits##_##hook(volatile void* address, T value, int) {       \
    return __atomic_##builtin(static_cast<volatile T*>(address), value, __ATOMIC_SEQ_CST); \
  }

#define CUPOLA_EXCHANGE(bits, T, strength)                                                                   \
  CUPOLA_HOOK bool __tsan_atomic##bits##_compare_exchange_##strength(volatile void* address, void* expected, \
                                                                     T value, int, int) {                    \
    const T wanted = *static_cast<T*>(expected);                                                             \
    const T old = __sync_val_compare_and_swap(static_cast<volatile T*>(address), wanted, value);             \
    *static_cast<T*>(expected) = old;                                                                        \
    return old == wanted;                                                                                    \
  }

CUPOLA_ATOMICS(8, unsigned char)
CUPOLA_ATOMICS(16, unsigned short)
CUPOLA_ATOMICS(32, unsigned)
CUPOLA_ATOMICS(64, unsigned long)
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_16
CUPOLA_EXCHANGE(128, unsigned __int128, strong)
#endif
CUPOLA_HOOK void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
CUPOLA_HOOK void __tsan_atomic_signal_fence(int) {}

#undef CUPOLA_ATOMICS
#undef CUPOLA_EXCHANGE
#undef CUPOLA_UPDATE
#endif

#undef CUPOLA_SIZES
#undef CUPOLA_ACCESSES
#undef CUPOLA_STEP
#undef CUPOLA_HOOK
