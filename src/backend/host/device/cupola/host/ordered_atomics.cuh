// The __nv_atomic functions. The host gives the strongest order and scope, and only the checker heeds theirs.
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

namespace cupola_host {

inline Scope scope_named(int scope) {
  return scope <= __NV_THREAD_SCOPE_CLUSTER  ? Scope::block
         : scope == __NV_THREAD_SCOPE_DEVICE ? Scope::device
                                             : Scope::system;
}

template <class T, class Change>
T ordered_update(T* address, Atomic operation, int order, int scope, Change change) {
  const Ordered ordered(operation, order, scope_named(scope));
  return atomic_update(address, change, operation);
}

}  // namespace cupola_host

#define CUPOLA_ORDER_AND_SCOPE int order, int scope = __NV_THREAD_SCOPE_SYSTEM
#define CUPOLA_FETCHING(name, operation, next)                                                \
  template <class T>                                                                          \
  T name(T* address, cupola_host::Converted<T> value, CUPOLA_ORDER_AND_SCOPE) {               \
    return cupola_host::ordered_update(address, cupola_host::Atomic::operation, order, scope, \
                                       [=](T old) -> T { return next; });                     \
  }
#define CUPOLA_BOTH_FORMS(operation, next)                                                           \
  CUPOLA_FETCHING(__nv_atomic_fetch##operation, update, next)                                        \
  template <class T>                                                                                 \
  void __nv_atomic##operation(T* address, cupola_host::Converted<T> value, CUPOLA_ORDER_AND_SCOPE) { \
    __nv_atomic_fetch##operation(address, value, order, scope);                                      \
  }

CUPOLA_FETCHING(__nv_atomic_exchange_n, exchange, value)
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
T __nv_atomic_load_n(const T* address, CUPOLA_ORDER_AND_SCOPE) {
  return cupola_host::ordered_update(const_cast<T*>(address), cupola_host::Atomic::load, order, scope,
                                     [](T old) { return old; });
}
template <class T>
void __nv_atomic_load(const T* address, T* result, CUPOLA_ORDER_AND_SCOPE) {
  *result = __nv_atomic_load_n(address, order, scope);
}

template <class T>
void __nv_atomic_store_n(T* address, cupola_host::Converted<T> value, CUPOLA_ORDER_AND_SCOPE) {
  __nv_atomic_exchange_n(address, value, order, scope);
}
template <class T>
void __nv_atomic_store(T* address, const T* value, CUPOLA_ORDER_AND_SCOPE) {
  __nv_atomic_exchange_n(address, *value, order, scope);
}
template <class T>
void __nv_atomic_exchange(T* address, const T* value, T* result, CUPOLA_ORDER_AND_SCOPE) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}

template <class T>
bool __nv_atomic_compare_exchange_n(T* address, T* expected, cupola_host::Converted<T> value, bool /*weak*/,
                                    int order, int /*order on failure*/,
                                    int scope = __NV_THREAD_SCOPE_SYSTEM) {
  const T wanted = *expected;
  const auto is_wanted = [&](T old) { return __builtin_memcmp(&old, &wanted, sizeof(T)) == 0; };
  *expected = cupola_host::ordered_update(address, cupola_host::Atomic::compare_and_swap, order, scope,
                                          [&](T old) { return is_wanted(old) ? value : old; });
  return is_wanted(*expected);
}
template <class T>
bool __nv_atomic_compare_exchange(T* address, T* expected, const T* value, bool weak, int order,
                                  int on_failure, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, weak, order, on_failure, scope);
}

inline void __nv_atomic_thread_fence(CUPOLA_ORDER_AND_SCOPE) {
  if (order == __NV_ATOMIC_RELAXED) return cupola_host::may_be_spinning();
  cupola_host::scope_named(scope) == cupola_host::Scope::block ? __threadfence_block() : __threadfence();
}

#undef CUPOLA_ORDER_AND_SCOPE
