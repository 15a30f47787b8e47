// The peer: the driver's entry points, called directly.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "backend/cuda/driver_api.h"

namespace cupola::cuda {

inline void ok(Result result) {
  if (result != kSuccess) throw std::runtime_error("the driver gave error " + std::to_string(result));
}

template <class Function>
Function* entry_point(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("there is no CUDA driver");
  using GetAddress = Result (*)(const char*, void**, int, uint64_t, int*);
  static const auto get_address = reinterpret_cast<GetAddress>(dlsym(library, "cuGetProcAddress_v2"));
  void* address = nullptr;
  ok(get_address(name, &address, kApiVersion, 0, nullptr));
  return reinterpret_cast<Function*>(address);
}

// The first GPU's primary context, and a stream on it.
struct BareDriver {
#define CUPOLA_BARE_ENTRY(member, symbol, version, params) \
  Result(*member) params = entry_point<Result params>(#symbol);
  CUPOLA_CUDA_ENTRY_POINTS(CUPOLA_BARE_ENTRY)
  CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(CUPOLA_BARE_ENTRY)
  CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(CUPOLA_BARE_ENTRY)
#undef CUPOLA_BARE_ENTRY

  ContextHandle context = nullptr;
  StreamHandle stream = nullptr;

  BareDriver() {
    ok(init(0));
    ok(primary_context_retain(&context, 0));
    with_context([&] { ok(stream_create(&stream, kStreamNonBlocking, 0)); });
  }

  // Outside this the thread has no current context, so Cupola pays to bind its own on each call.
  template <class Work>
  void with_context(const Work& work) const {
    ok(context_push(context));
    work();
    ContextHandle popped = nullptr;
    ok(context_pop(&popped));
  }
};

}  // namespace cupola::cuda

namespace cupola::bench {
using namespace cuda;
}
