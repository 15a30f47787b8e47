// Atomic functions and memory fences. Each is sequentially consistent across the machine, whatever its scope.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

// Returns `old`. An atomic that changed nothing may be one turn of a wait for a lock or a flag.
template <class T>
T noting_change(T old, bool changed) {
  note_effect();
  if (!changed) may_be_spinning();
  return old;
}

#ifdef CUPOLA_CHECKED
// Spans an atomic operation that has a scope other than the device.
struct InScope {
  CUPOLA_UNCHECKED explicit InScope(Scope scope) { atomic_scope = scope; }
  CUPOLA_UNCHECKED ~InScope() { atomic_scope = Scope::device; }
};

CUPOLA_CALLS_LIBRARY void before_atomic(const volatile void* address, unsigned size, Atomic operation) {
  CUPOLA_NOTE_FRAME();
  block->checks->before_atomic(block, const_cast<const void*>(address), size, operation, atomic_scope);
}

template <class T>
CUPOLA_UNCHECKED T after_atomic(T old, bool changed) {
  block->checks->after_atomic(block, changed);
  const Scope scope = atomic_scope;
  atomic_scope = Scope::device;  // for the threads that run meanwhile
  noting_change(old, changed);
  atomic_scope = scope;
  return old;
}

CUPOLA_CALLS_LIBRARY void note_fence(Scope scope) {
  CUPOLA_NOTE_FRAME();
  block->checks->fence(block, scope);
}
#else
struct InScope {
  explicit InScope(Scope) {}
};
inline void before_atomic(const volatile void*, unsigned, Atomic) {}
template <class T>
T after_atomic(T old, bool changed) {
  return noting_change(old, changed);
}
inline void note_fence(Scope) {}
#endif

// Replaces *address by change(*address), and returns what it held.
template <class T, class Change, char (*)[sizeof(T) <= 8 ? 1 : -1] = nullptr>
CUPOLA_UNCHECKED T atomic_update(T* address, Change change, Atomic operation = Atomic::update) {
  before_atomic(address, sizeof(T), operation);
  T old;
  __atomic_load(address, &old, __ATOMIC_SEQ_CST);
  for (;;) {
    T next = change(old);
    if (__builtin_memcmp(&old, &next, sizeof(T)) == 0) return after_atomic(old, false);
    if (__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return after_atomic(old, true);
  }
}

template <class T, class Change, char (*)[sizeof(T) <= 8 ? -1 : 1] = nullptr>
T atomic_update(T* address, Change, Atomic = Atomic::update) {
  CUPOLA_REFUSED("a 16-byte __nv_atomic function");
  return *address;
}

template <class T>
CUPOLA_UNCHECKED T atomic_add(T* address, T value) {
  before_atomic(address, sizeof(T), Atomic::update);
  return after_atomic(__atomic_fetch_add(address, value, __ATOMIC_SEQ_CST), value != 0);
}

template <class T>
T atomic_exchange(T* address, T value) {
  return atomic_update(address, [=](T) { return value; }, Atomic::exchange);
}

template <class T>
CUPOLA_UNCHECKED T atomic_compare_and_swap(T* address, T expected, T value) {
  before_atomic(address, sizeof(T), Atomic::compare_and_swap);
  const T old = __sync_val_compare_and_swap(address, expected, value);
  return after_atomic(old, old == expected && old != value);
}

// Spans an atomic operation that has a memory order, which is that of the fences on each side of it.
class Ordered {
 public:
  Ordered(Atomic operation, int order, Scope scope)
      : in_scope_(scope),
        scope_(scope),
        acquires_(operation == Atomic::compare_and_swap && order != __ATOMIC_RELAXED &&
                  order != __ATOMIC_RELEASE) {
    if (operation != Atomic::load && order >= __ATOMIC_RELEASE) note_fence(scope);
  }
  ~Ordered() {
    if (acquires_) note_fence(scope_);  // the checker lets any other operation acquire with no fence
  }

 private:
  InScope in_scope_;
  Scope scope_;
  bool acquires_;
};

}  // namespace cupola_host

#define CUPOLA_ATOMIC(name, T, next)                                              \
  CUPOLA_BUILTIN T name(T* address, T value) {                                    \
    return cupola_host::atomic_update(address, [=](T old) -> T { return next; }); \
  }

#define CUPOLA_ADD(T) \
  CUPOLA_BUILTIN T atomicAdd(T* address, T value) { return cupola_host::atomic_add(address, value); }
#define CUPOLA_EXCHANGE(T) \
  CUPOLA_BUILTIN T atomicExch(T* address, T value) { return cupola_host::atomic_exchange(address, value); }
#define CUPOLA_CAS(T)                                                      \
  CUPOLA_BUILTIN T atomicCAS(T* address, T expected, T value) {            \
    return cupola_host::atomic_compare_and_swap(address, expected, value); \
  }
#define CUPOLA_ORDER_AND_BITS(T)                         \
  CUPOLA_ATOMIC(atomicMin, T, value < old ? value : old) \
  CUPOLA_ATOMIC(atomicMax, T, value > old ? value : old) \
  CUPOLA_ATOMIC(atomicAnd, T, (old & value))             \
  CUPOLA_ATOMIC(atomicOr, T, old | value)                \
  CUPOLA_ATOMIC(atomicXor, T, old ^ value)
#define CUPOLA_INTEGER_ATOMICS(T) CUPOLA_ADD(T) CUPOLA_CAS(T) CUPOLA_ORDER_AND_BITS(T) CUPOLA_EXCHANGE(T)

CUPOLA_INTEGER_ATOMICS(int)
CUPOLA_INTEGER_ATOMICS(unsigned)
CUPOLA_INTEGER_ATOMICS(unsigned long long)
CUPOLA_ORDER_AND_BITS(long long)
CUPOLA_CAS(unsigned short)
CUPOLA_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
CUPOLA_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
CUPOLA_EXCHANGE(float)
CUPOLA_ATOMIC(atomicAdd, float, old + value)
CUPOLA_ATOMIC(atomicAdd, double, old + value)

CUPOLA_BUILTIN int atomicSub(int* address, int value) { return atomicAdd(address, int(0U - value)); }
CUPOLA_BUILTIN unsigned atomicSub(unsigned* address, unsigned value) { return atomicAdd(address, -value); }

// As on a GPU, each element is a separate atomic.
CUPOLA_BUILTIN float2 atomicAdd(float2* address, float2 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}
CUPOLA_BUILTIN float4 atomicAdd(float4* address, float4 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y), atomicAdd(&address->z, value.z),
          atomicAdd(&address->w, value.w)};
}

// For any type of 16 bytes that is aligned to 16.
template <class T, char (*)[sizeof(T) == 16 && alignof(T) == 16 ? 1 : -1] = nullptr>
T atomicCAS(T* address, T expected, T value) {
#ifndef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_16
  CUPOLA_REFUSED("16-byte atomics, on a processor without AVX2,");
  return expected;
#else
  using Bits = unsigned __int128;
  return __builtin_bit_cast(T, cupola_host::atomic_compare_and_swap(reinterpret_cast<Bits*>(address),
                                                                    __builtin_bit_cast(Bits, expected),
                                                                    __builtin_bit_cast(Bits, value)));
#endif
}
template <class T, char (*)[sizeof(T) == 16 && alignof(T) == 16 ? 1 : -1] = nullptr>
T atomicExch(T* address, T value) {
  for (T expected = value;;) {
    const T old = atomicCAS(address, expected, value);
    if (__builtin_memcmp(&old, &expected, sizeof(T)) == 0) return old;
    expected = old;
  }
}

#define CUPOLA_SCOPED(name, scope)                                                        \
  template <class T, class... Values>                                                     \
  auto name##_##scope(T* address, Values... values)->decltype(name(address, values...)) { \
    const cupola_host::InScope in_scope(cupola_host::Scope::scope);                       \
    return name(address, values...);                                                      \
  }
#define CUPOLA_SCOPES(name) CUPOLA_SCOPED(name, block) CUPOLA_SCOPED(name, system)

CUPOLA_SCOPES(atomicAdd)
CUPOLA_SCOPES(atomicSub)
CUPOLA_SCOPES(atomicExch)
CUPOLA_SCOPES(atomicMin)
CUPOLA_SCOPES(atomicMax)
CUPOLA_SCOPES(atomicInc)
CUPOLA_SCOPES(atomicDec)
CUPOLA_SCOPES(atomicCAS)
CUPOLA_SCOPES(atomicAnd)
CUPOLA_SCOPES(atomicOr)
CUPOLA_SCOPES(atomicXor)

#undef CUPOLA_ATOMIC
#undef CUPOLA_ADD
#undef CUPOLA_EXCHANGE
#undef CUPOLA_CAS
#undef CUPOLA_ORDER_AND_BITS
#undef CUPOLA_INTEGER_ATOMICS
#undef CUPOLA_SCOPED
#undef CUPOLA_SCOPES

// A block's threads share one OS thread, so only the compiler has to be held back.
inline void __threadfence_block() {
  cupola_host::note_fence(cupola_host::Scope::block);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  cupola_host::may_be_spinning();
}
CUPOLA_UNCHECKED void __threadfence() {
  cupola_host::note_fence(cupola_host::Scope::device);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  cupola_host::may_be_spinning();
}
inline void __threadfence_system() { __threadfence(); }
