// How built-in functions are declared.
#pragma once

// Overloads as a plain function does. Being a template, it costs little until it is called, and gives way to
// a function that the source defines for itself.
#define CUPOLA_BUILTIN \
  template <int = 0>   \
  inline

// For a function of the C library that CUDA defines more closely. The system's <cmath> reaches it by its
// symbol.
#ifdef CUPOLA_WHOLE_FILE
#define CUPOLA_REPLACES_LIBM extern "C" __attribute__((used)) inline
#else
#define CUPOLA_REPLACES_LIBM inline
#endif

// Marks code that needs a GPU. refusals.cpp finds the marks in the assembly, and refuses each kernel that can
// reach one.
#define CUPOLA_REFUSED(feature) __asm__ volatile(".ident \"cupola refuses: " feature "\"")

#define CUPOLA_REFUSE_RETURNING(Usual, name, feature) \
  template <class _Result = Usual, class... _Args>    \
  _Result name(_Args...) {                            \
    CUPOLA_REFUSED(feature);                          \
    return _Result();                                 \
  }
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
