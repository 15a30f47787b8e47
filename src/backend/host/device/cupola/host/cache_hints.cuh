// Loads and stores with cache hints. The hints mean nothing here, but a load that bypasses a GPU's first
// cache is used to see what other blocks write, so it is done anew each time.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

#ifdef CUPOLA_CHECKED
// Like a volatile access, one that bypasses that cache may be of a flag.
CUPOLA_CALLS_LIBRARY void note_uncached(const void* address, unsigned long size, Access access) {
  if (address < __builtin_frame_address(0) || address >= stack_top())
    block->checks->access(block, address, size, access, __builtin_return_address(0));
}

// Unlike an assignment, this calls nothing that is instrumented.
CUPOLA_UNCHECKED void copy_unchecked(void* to, const void* from, unsigned long size) {
  for (unsigned long i = 0; i < size; ++i)
    static_cast<volatile char*>(to)[i] = static_cast<const volatile char*>(from)[i];
}

template <class T>
T load_anew(const T* address) {
  note_uncached(address, sizeof(T), Access::volatile_load);
  T value;
  copy_unchecked(&value, address, sizeof(T));
  return value;
}

template <class T>
void store_through(T* address, const T& value) {
  note_uncached(address, sizeof(T), Access::volatile_store);
  copy_unchecked(address, &value, sizeof(T));
}
#else
template <class T>
T load_anew(const T* address) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *address;
}

template <class T>
void store_through(T* address, const T& value) {
  *address = value;
}
#endif

}  // namespace cupola_host

// clang-format off
// The extra parameter lets a source define its own for old GPUs.
template <class T, class... None> T __ldg(const T* address, None...) { return *address; }
template <class T> T __ldca(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }
template <class T> T __ldlu(const T* address) { return *address; }
template <class T> T __ldcg(const T* address) { return cupola_host::load_anew(address); }
template <class T> T __ldcv(const T* address) { return cupola_host::may_be_spinning(), __ldcg(address); }

template <class T> void __stwb(T* address, cupola_host::Converted<T> value) { *address = value; }
template <class T> void __stcg(T* address, cupola_host::Converted<T> value) { cupola_host::store_through(address, value); }
template <class T> void __stcs(T* address, cupola_host::Converted<T> value) { *address = value; }
template <class T> void __stwt(T* address, cupola_host::Converted<T> value) { cupola_host::store_through(address, value); }
// clang-format on
