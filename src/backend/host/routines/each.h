// Two functions for each routine: one loads its library and gives its bytes of workspace, and one runs it.
#pragma once

#include <atomic>

#include "backend/host/routines/routines.h"
#include "base/shared_library.h"

namespace cupola::host::routines {

#define CUPOLA_ROUTINE(Name)                    \
  size_t prepare(const backend::Name& routine); \
  void run(const backend::Name& routine, const backend::LibraryCall& call);
CUPOLA_ROUTINE(Cholesky)
CUPOLA_ROUTINE(Lu)
CUPOLA_ROUTINE(Qr)
CUPOLA_ROUTINE(Eigh)
CUPOLA_ROUTINE(Eig)
CUPOLA_ROUTINE(Svd)
CUPOLA_ROUTINE(Fft)
CUPOLA_ROUTINE(Sort)
CUPOLA_ROUTINE(Search)
CUPOLA_ROUTINE(CountTrue)
CUPOLA_ROUTINE(Compact)
#undef CUPOLA_ROUTINE

template <class T>
T* array_at(backend::Address address) {
  return reinterpret_cast<T*>(backend::pointer_to(address));
}

class SystemLibrary {
 public:
  // `variable` may name another file. `advice` says what needs it and what to install.
  constexpr SystemLibrary(const char* file, const char* variable, const char* known_symbol,
                          const char* advice)
      : file_(file), variable_(variable), known_symbol_(known_symbol), advice_(advice) {}

  // A failure is not remembered, so a program may install the library and try again.
  const SharedLibrary& get();

 private:
  const char *file_, *variable_, *known_symbol_, *advice_;
  std::atomic<const SharedLibrary*> loaded_ = nullptr;
};

}  // namespace cupola::host::routines
