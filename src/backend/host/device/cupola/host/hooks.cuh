// The functions that ThreadSanitizer's instrumentation calls before each access. Its runtime is not linked.
// A module has them if it uses `volatile`, which nothing else tells from other accesses, or if it is checked.
#pragma once

#include <cupola/host/atomics.cuh>
#include <cupola/host/library.cuh>
#include <cupola/host/lockstep.cuh>

// Some of Clang's calls of these have no line, which it allows only if the function has none either.
#ifdef __clang__
#define CUPOLA_HOOK                                \
  extern "C" CUPOLA_ONE_COPY CUPOLA_UNINSTRUMENTED \
      __attribute__((used, noinline, nodebug, visibility("hidden")))
#else
// The module's flags keep its code in the order of the source and make no tail calls, which a hook can do
// without.
#define CUPOLA_HOOK                                                \
  extern "C" CUPOLA_ONE_COPY CUPOLA_UNINSTRUMENTED __attribute__(( \
      used, noinline, visibility("hidden"), optimize("reorder-blocks", "optimize-sibling-calls")))
#endif

namespace cupola_host {

#ifdef CUPOLA_CHECKED
CUPOLA_IN_FRAME bool is_local(const void* address, const StackTop* top) {
  const auto frame = reinterpret_cast<unsigned long>(__builtin_dwarf_cfa());
  return __builtin_expect(
      reinterpret_cast<unsigned long>(address) - frame < reinterpret_cast<unsigned long>(top) - frame, false);
}

CUPOLA_IN_FRAME void check_range(const void* address, unsigned long size, Access access, const void* code) {
  const StackTop* const top = stack_top();
  if (!is_local(address, top)) top->block->checks->access(top->block, address, size, access, code);
}

CUPOLA_IN_FRAME void check_access(const void* address, unsigned size, unsigned alignment, Access access,
                                  const void* code) {
  const StackTop* const top = stack_top();
  Block* const current = top->block;
  if (is_local(address, top)) return;
  if (__builtin_expect(reinterpret_cast<unsigned long>(address) % alignment != 0, false))
    return note_undefined(Undefined::misaligned, reinterpret_cast<long>(address), "'value'");
  if (access > Access::store) return current->checks->access(current, address, size, access, code);
  const Checks::Plain& hooks = current->checks->plain;
  (access == Access::load ? hooks.load : hooks.store)[__builtin_ctz(size)](current, address, code);
}
#else
CUPOLA_IN_FRAME void check_range(const void*, unsigned long, Access, const void*) {}
CUPOLA_IN_FRAME void check_access(const void*, unsigned, unsigned, Access, const void*) {}
#endif

#ifdef CUPOLA_LOCKSTEP
// The empty statement stops a tail call, which would change the depth of the stack.
CUPOLA_IN_FRAME void step(const void* address, Access access, const void* code) {
  const Block* const current = stack_top()->block;
  if (access > Access::store || current->storing_thread == current->running_thread)
    keep_step(address, code, access);
  __asm__ volatile("");
}
#else
CUPOLA_IN_FRAME void step(const void*, Access, const void*) {}
#endif

}  // namespace cupola_host

#define CUPOLA_ACCESS(name, size, alignment, access)                                     \
  CUPOLA_HOOK void name(void* address) {                                                 \
    using namespace cupola_host;                                                         \
    step(address, Access::access, __builtin_return_address(0));                          \
    check_access(address, size, alignment, Access::access, __builtin_return_address(0)); \
  }

#define CUPOLA_ACCESSES(prefix, size, alignment)                             \
  CUPOLA_ACCESS(prefix##read##size, size, alignment, load)                   \
  CUPOLA_ACCESS(prefix##write##size, size, alignment, store)                 \
  CUPOLA_ACCESS(prefix##volatile_read##size, size, alignment, volatile_load) \
  CUPOLA_ACCESS(prefix##volatile_write##size, size, alignment, volatile_store)

#define CUPOLA_SIZES(prefix, aligned)         \
  CUPOLA_ACCESSES(prefix, 1, 1)               \
  CUPOLA_ACCESSES(prefix, 2, aligned ? 2 : 1) \
  CUPOLA_ACCESSES(prefix, 4, aligned ? 4 : 1) \
  CUPOLA_ACCESSES(prefix, 8, aligned ? 8 : 1) \
  CUPOLA_ACCESSES(prefix, 16, aligned ? 8 : 1)

#define CUPOLA_RANGE(address, size, access) \
  cupola_host::check_range(address, size, cupola_host::Access::access, __builtin_return_address(0))

CUPOLA_SIZES(__tsan_, true)
CUPOLA_HOOK void __tsan_init() {}

#ifndef CUPOLA_CHECKED
// hook_calls.cpp puts this in place of the hook of a volatile store that need not wait.
CUPOLA_HOOK void cupola_note_store() {
  cupola_host::Block* const current = cupola_host::stack_top()->block;
  current->storing_thread = current->running_thread;
}
#endif

#ifdef __clang__
CUPOLA_SIZES(__tsan_unaligned_, false)
CUPOLA_HOOK void __tsan_vptr_read(void* address) { CUPOLA_RANGE(address, sizeof address, load); }
#else
CUPOLA_HOOK void __tsan_read_range(void* address, long size) { CUPOLA_RANGE(address, size, load); }
CUPOLA_HOOK void __tsan_write_range(void* address, long size) { CUPOLA_RANGE(address, size, store); }
#endif
CUPOLA_HOOK void __tsan_vptr_update(void* address, void*) { CUPOLA_RANGE(address, sizeof address, store); }

// These are the compiler's own atomics, as libcu++ uses them.
#define CUPOLA_ATOMIC_HOOK(bits, T, name, operation, next)                                 \
  CUPOLA_HOOK T __tsan_atomic##bits##_##name(volatile void* address, T value, int order) { \
    return cupola_host::hooked_update<T>(address, cupola_host::Atomic::operation, order,   \
                                         [=](T old) -> T { return next; });                \
  }

namespace cupola_host {

template <class T, class Change>
CUPOLA_IN_FRAME T hooked_update(const volatile void* address, Atomic operation, int order, Change change) {
  T* const place = static_cast<T*>(const_cast<void*>(address));
#ifdef CUPOLA_CHECKED
  const Ordered ordered(operation, order, Scope::system);
  return atomic_update(place, change, operation);
#else
  T old = __atomic_load_n(place, __ATOMIC_SEQ_CST);
  while (operation != Atomic::load &&
         !__atomic_compare_exchange_n(place, &old, change(old), true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  return old;
#endif
}

}  // namespace cupola_host

#define CUPOLA_SWAP_HOOK(bits, T, strength)                                                                  \
  CUPOLA_HOOK bool __tsan_atomic##bits##_compare_exchange_##strength(volatile void* address, void* expected, \
                                                                     T value, int order, int) {              \
    const T wanted = *static_cast<T*>(expected);                                                             \
    return wanted == (*static_cast<T*>(expected) =                                                           \
                          __tsan_atomic##bits##_compare_exchange_val(address, wanted, value, order, 0));     \
  }

#define CUPOLA_ATOMIC_HOOKS(bits, T)                                                                  \
  CUPOLA_ATOMIC_HOOK(bits, T, exchange, exchange, value)                                              \
  CUPOLA_ATOMIC_HOOK(bits, T, fetch_add, update, old + value)                                         \
  CUPOLA_ATOMIC_HOOK(bits, T, fetch_sub, update, old - value)                                         \
  CUPOLA_ATOMIC_HOOK(bits, T, fetch_and, update, (old & value))                                       \
  CUPOLA_ATOMIC_HOOK(bits, T, fetch_or, update, old | value)                                          \
  CUPOLA_ATOMIC_HOOK(bits, T, fetch_xor, update, old ^ value)                                         \
  CUPOLA_HOOK T __tsan_atomic##bits##_load(const volatile void* address, int order) {                 \
    return cupola_host::hooked_update<T>(address, cupola_host::Atomic::load, order,                   \
                                         [](T old) { return old; });                                  \
  }                                                                                                   \
  CUPOLA_HOOK void __tsan_atomic##bits##_store(volatile void* address, T value, int order) {          \
    __tsan_atomic##bits##_exchange(address, value, order);                                            \
  }                                                                                                   \
  CUPOLA_HOOK T __tsan_atomic##bits##_compare_exchange_val(volatile void* address, T wanted, T value, \
                                                           int order, int) {                          \
    return cupola_host::hooked_update<T>(address, cupola_host::Atomic::compare_and_swap, order,       \
                                         [=](T old) { return old == wanted ? value : old; });         \
  }                                                                                                   \
  CUPOLA_SWAP_HOOK(bits, T, weak)                                                                     \
  CUPOLA_SWAP_HOOK(bits, T, strong)

CUPOLA_ATOMIC_HOOKS(8, unsigned char)
CUPOLA_ATOMIC_HOOKS(16, unsigned short)
CUPOLA_ATOMIC_HOOKS(32, unsigned)
CUPOLA_ATOMIC_HOOKS(64, unsigned long)

#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_16
CUPOLA_HOOK unsigned __int128 __tsan_atomic128_compare_exchange_val(volatile void* address,
                                                                    unsigned __int128 wanted,
                                                                    unsigned __int128 value, int, int) {
  return __sync_val_compare_and_swap(static_cast<volatile unsigned __int128*>(address), wanted, value);
}
CUPOLA_SWAP_HOOK(128, unsigned __int128, strong)
#endif

CUPOLA_HOOK void __tsan_atomic_thread_fence(int order) {
  if (order != __ATOMIC_RELAXED) cupola_host::note_fence(cupola_host::Scope::device);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
CUPOLA_HOOK void __tsan_atomic_signal_fence(int) {}

#ifdef CUPOLA_CHECKED
#include <cupola/host/checked_hooks.cuh>
#endif

#undef CUPOLA_ATOMIC_HOOKS
#undef CUPOLA_SWAP_HOOK
#undef CUPOLA_ATOMIC_HOOK
#undef CUPOLA_RANGE
#undef CUPOLA_SIZES
#undef CUPOLA_ACCESSES
#undef CUPOLA_ACCESS
#undef CUPOLA_HOOK
