// The runtime API, as the library implements it. A call reports an error by throwing, and calls.cpp turns
// that into the code that the program gets.
#pragma once

// clang-format off
#include "compile/headers/cupola/vector_types.h"
#include "compile/runtime_headers/cupola/runtime/types.h"
// clang-format on

#include <exception>
#include <span>
#include <string_view>

namespace cupola::cudart {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUPOLA_OR(value)
#define CUPOLA_CALL(name, parameters) void name parameters;
#define CUPOLA_QUERY(Result, name, parameters) Result name parameters noexcept;
#include "compile/runtime_headers/cupola/runtime/calls.inc"
#undef CUPOLA_QUERY
#undef CUPOLA_CALL
// NOLINTEND(bugprone-macro-parentheses)

struct Refusal : std::exception {
  explicit Refusal(cudaError_t code) : error(code) {}
  cudaError_t error;
};

inline void expect(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) throw Refusal(error);
}

// What a pointer from the program points to.
template <class T>
T& given(T* pointer) {
  expect(pointer != nullptr);
  return *pointer;
}

inline void expect_device(int device) { expect(device == 0, cudaErrorInvalidDevice); }

// Each call's name and its function for a program, which throws nothing.
struct Call {
  std::string_view name;
  void (*function)();
};
std::span<const Call> calls();

// Writes "cupola: `text`" to standard error, after what the program has printed so far.
void tell_user(std::string_view text) noexcept;

// Waits for the device, as a program ends. A fault that no call has reported yet is told to the user.
void finish_device() noexcept;

}  // namespace cupola::cudart
