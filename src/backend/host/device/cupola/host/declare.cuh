// How built-in functions are declared.
#pragma once

// Overloads as a plain function does. Being a template, it costs little until it is called, and gives way to
// a fallback that the source defines under `#if __CUDA_ARCH__ < 600`, which holds on the host.
#define CUPOLA_BUILTIN \
  template <int = 0>   \
  inline

// An error only where a call survives, so an inline function that no kernel uses may hold one.
#define CUPOLA_REFUSE_RETURNING(Usual, name, feature) \
  template <class _Result = Usual, class... _Args>    \
  __attribute__((error(feature " cannot run on the host"))) _Result name(_Args...);
#define CUPOLA_REFUSE(name, feature) CUPOLA_REFUSE_RETURNING(int, name, feature)

namespace cupola_host {

template <class T>
struct Identity {
  using type = T;
};
// A parameter of this type takes whatever converts to T.
template <class T>
using Converted = typename Identity<T>::type;

}  // namespace cupola_host
