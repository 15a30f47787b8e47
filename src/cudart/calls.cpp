// The boundary with the program: exceptions become CUDA's codes, and each thread keeps its last error.
#include <cstdio>
#include <utility>

#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

thread_local constinit cudaError_t last_error = cudaSuccess;

// The program's own message would only say that there was a fault, if it checks at all.
cudaError_t report_fault(const Error& error) {
  Runtime& runtime = Runtime::current();
  cudaError_t code = cudaErrorLaunchFailure;
  switch (runtime.device().backend().faults().kind()) {
    case backend::FaultKind::bad_address: code = cudaErrorIllegalAddress; break;
    case backend::FaultKind::misaligned_address: code = cudaErrorMisalignedAddress; break;
    case backend::FaultKind::assertion: code = cudaErrorAssert; break;
    case backend::FaultKind::other: break;
  }
  if (runtime.sticky_error.exchange(code) == cudaSuccess) tell_user(error.what());
  return code;
}

cudaError_t code_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.error;
  } catch (const Error& error) {
    if (error.status() == CUPOLA_ERROR_DEVICE_FAULT) return report_fault(error);
    if (error.status() == CUPOLA_ERROR_OUT_OF_MEMORY) return cudaErrorMemoryAllocation;
    tell_user(error.what());
    return error.status() == CUPOLA_ERROR_INVALID_STATE ? cudaErrorNotPermitted : cudaErrorUnknown;
  } catch (const std::exception&) {
    return cudaErrorMemoryAllocation;
  }
}

template <auto Function>
struct Guarded;

template <class... Params, void (*Function)(Params...)>
struct Guarded<Function> {
  static cudaError_t call(Params... params) noexcept {
    try {
      Function(params...);
      return cudaSuccess;
    } catch (const std::exception&) {
      const cudaError_t error = code_of_current_exception();
      if (error != cudaErrorNotReady) last_error = error;
      return error;
    }
  }
};

struct Description {
  const char* name;
  const char* text;
};

Description describe(cudaError_t error) {
  switch (error) {
#define CUPOLA_RUNTIME_ERROR(name, code, text) \
  case name: return {#name, text};
#include "compile/runtime_headers/cupola/runtime/errors.inc"
#undef CUPOLA_RUNTIME_ERROR
  }
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

std::span<const Call> calls() {
#define CUPOLA_QUERY(Result, name, parameters) Call{#name, reinterpret_cast<void (*)()>(&(name))},
#define CUPOLA_CALL(name, parameters) Call{#name, reinterpret_cast<void (*)()>(&Guarded<name>::call)},
  static const Call kCalls[] = {
#include "compile/runtime_headers/cupola/runtime/calls.inc"
  };
#undef CUPOLA_CALL
#undef CUPOLA_QUERY
  return kCalls;
}

void tell_user(std::string_view text) noexcept {
  (void)std::fflush(stdout);
  (void)std::fprintf(stderr, "cupola: %.*s\n", static_cast<int>(text.size()), text.data());
}

void finish_device() noexcept { Guarded<cudaDeviceSynchronize>::call(); }

cudaError_t cudaPeekAtLastError() noexcept {
  const cudaError_t sticky = Runtime::current().sticky_error;
  return sticky != cudaSuccess ? sticky : last_error;
}

cudaError_t cudaGetLastError() noexcept {
  const cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) noexcept { return describe(error).name; }
const char* cudaGetErrorString(cudaError_t error) noexcept { return describe(error).text; }

}  // namespace cupola::cudart
