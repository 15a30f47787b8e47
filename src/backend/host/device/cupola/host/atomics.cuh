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

// Replaces *address by change(*address), and returns what it held.
template <class T, class Change, char (*)[sizeof(T) <= 8 ? 1 : -1] = nullptr>
T atomic_update(T* address, Change change) {
  T old;
  __atomic_load(address, &old, __ATOMIC_SEQ_CST);
  for (;;) {
    T next = change(old);
    if (__builtin_memcmp(&old, &next, sizeof(T)) == 0) return noting_change(old, false);
    if (__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return noting_change(old, true);
  }
}

template <class T, class Change, char (*)[sizeof(T) <= 8 ? -1 : 1] = nullptr>
T atomic_update(T* address, Change) {
  CUPOLA_REFUSED("a 16-byte __nv_atomic function");
  return *address;
}

template <class T>
T atomic_add(T* address, T value) {
  return noting_change(__atomic_fetch_add(address, value, __ATOMIC_SEQ_CST), value != 0);
}

template <class T>
T atomic_compare_and_swap(T* address, T expected, T value) {
  const T old = __sync_val_compare_and_swap(address, expected, value);
  return noting_change(old, old == expected && old != value);
}

}  // namespace cupola_host

#define CUPOLA_ATOMIC(name, T, next)                                              \
  CUPOLA_BUILTIN T name(T* address, T value) {                                    \
    return cupola_host::atomic_update(address, [=](T old) -> T { return next; }); \
  }

#define CUPOLA_ADD(T) \
  CUPOLA_BUILTIN T atomicAdd(T* address, T value) { return cupola_host::atomic_add(address, value); }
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
#define CUPOLA_INTEGER_ATOMICS(T) \
  CUPOLA_ADD(T) CUPOLA_CAS(T) CUPOLA_ORDER_AND_BITS(T) CUPOLA_ATOMIC(atomicExch, T, value)

CUPOLA_INTEGER_ATOMICS(int)
CUPOLA_INTEGER_ATOMICS(unsigned)
CUPOLA_INTEGER_ATOMICS(unsigned long long)
CUPOLA_ORDER_AND_BITS(long long)
CUPOLA_CAS(unsigned short)
CUPOLA_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
CUPOLA_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
CUPOLA_ATOMIC(atomicExch, float, value)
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

#define CUPOLA_SCOPED(name, scope)                                                     \
  template <class T, class... Values>                                                  \
  auto name##scope(T* address, Values... values)->decltype(name(address, values...)) { \
    return name(address, values...);                                                   \
  }
#define CUPOLA_SCOPES(name) CUPOLA_SCOPED(name, _block) CUPOLA_SCOPED(name, _system)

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
#undef CUPOLA_CAS
#undef CUPOLA_ORDER_AND_BITS
#undef CUPOLA_INTEGER_ATOMICS
#undef CUPOLA_SCOPED
#undef CUPOLA_SCOPES

// A block's threads share one OS thread, so only the compiler has to be held back.
inline void __threadfence_block() {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  cupola_host::may_be_spinning();
}
inline void __threadfence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  cupola_host::may_be_spinning();
}
inline void __threadfence_system() { __threadfence(); }
