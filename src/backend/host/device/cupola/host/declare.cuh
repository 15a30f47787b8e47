// How built-in functions are declared.
#pragma once

// Overloads as a plain function does. Being a template, it costs little until it is called, and gives way to
// a fallback that the source defines under `#if __CUDA_ARCH__ < 600`, which holds on the host.
#define CUPOLA_BUILTIN \
  template <int = 0>   \
  inline

// An error only where a call survives, so an inline function that no kernel uses may hold one.
#define CUPOLA_REFUSED(feature) __attribute__((error(feature " cannot run on the host")))
#define CUPOLA_REFUSE(name, feature)             \
  template <class _Result = int, class... _Args> \
  CUPOLA_REFUSED(feature)                        \
  _Result name(_Args...);
