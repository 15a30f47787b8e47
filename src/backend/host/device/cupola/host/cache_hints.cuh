// Loads and stores with cache hints. The hints mean nothing here, but a load that bypasses a GPU's first
// cache is used to see what other blocks write, so it is done anew each time.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

template <class T>
T load_anew(const T* address) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *address;
}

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
template <class T> void __stcg(T* address, cupola_host::Converted<T> value) { *address = value; }
template <class T> void __stcs(T* address, cupola_host::Converted<T> value) { *address = value; }
template <class T> void __stwt(T* address, cupola_host::Converted<T> value) { *address = value; }
// clang-format on
