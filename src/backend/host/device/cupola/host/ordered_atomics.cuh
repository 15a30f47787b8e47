// The __nv_atomic functions. They take an order and a scope, and the host gives the strongest of each.
#pragma once

#include <cupola/host/atomics.cuh>

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define CUPOLA_FETCHING(name, next)                                               \
  template <class T>                                                              \
  T name(T* address, cupola_host::Converted<T> value, int, int = 0) {             \
    return cupola_host::atomic_update(address, [=](T old) -> T { return next; }); \
  }
#define CUPOLA_BOTH_FORMS(operation, next)                                                 \
  CUPOLA_FETCHING(__nv_atomic_fetch##operation, next)                                      \
  template <class T>                                                                       \
  void __nv_atomic##operation(T* address, cupola_host::Converted<T> value, int, int = 0) { \
    __nv_atomic_fetch##operation(address, value, 0);                                       \
  }

CUPOLA_FETCHING(__nv_atomic_exchange_n, value)
CUPOLA_BOTH_FORMS(_add, old + value)
CUPOLA_BOTH_FORMS(_sub, old - value)
CUPOLA_BOTH_FORMS(_and, (old & value))
CUPOLA_BOTH_FORMS(_or, old | value)
CUPOLA_BOTH_FORMS(_xor, old ^ value)
CUPOLA_BOTH_FORMS(_min, value < old ? value : old)
CUPOLA_BOTH_FORMS(_max, value > old ? value : old)

#undef CUPOLA_FETCHING
#undef CUPOLA_BOTH_FORMS

template <class T>
void __nv_atomic_load(const T* address, T* result, int, int = 0) {
  *result = cupola_host::atomic_update(const_cast<T*>(address), [](T old) { return old; });
}
template <class T>
T __nv_atomic_load_n(const T* address, int, int = 0) {
  T result;
  __nv_atomic_load(address, &result, 0);
  return result;
}

template <class T>
void __nv_atomic_store_n(T* address, cupola_host::Converted<T> value, int, int = 0) {
  __nv_atomic_exchange_n(address, value, 0);
}
template <class T>
void __nv_atomic_store(T* address, const T* value, int, int = 0) {
  __nv_atomic_exchange_n(address, *value, 0);
}
template <class T>
void __nv_atomic_exchange(T* address, const T* value, T* result, int, int = 0) {
  *result = __nv_atomic_exchange_n(address, *value, 0);
}

template <class T>
bool __nv_atomic_compare_exchange_n(T* address, T* expected, cupola_host::Converted<T> value, bool /*weak*/,
                                    int, int, int = 0) {
  const T wanted = *expected;
  const auto is_wanted = [&](T old) { return __builtin_memcmp(&old, &wanted, sizeof(T)) == 0; };
  *expected = cupola_host::atomic_update(address, [&](T old) { return is_wanted(old) ? value : old; });
  return is_wanted(*expected);
}
template <class T>
bool __nv_atomic_compare_exchange(T* address, T* expected, const T* value, bool weak, int, int, int = 0) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, weak, 0, 0);
}

inline void __nv_atomic_thread_fence(int, int = 0) { __threadfence(); }
