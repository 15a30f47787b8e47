// Pointers that come from a C caller.
#pragma once

#include <span>
#include <string_view>

#include "base/error.h"

namespace cupola {

template <class T>
T& require(T* pointer, std::string_view what) {
  if (pointer == nullptr) [[unlikely]] {
    fail(CUPOLA_ERROR_INVALID_VALUE, what, " is a null pointer");
  }
  return *pointer;
}

inline std::string_view require_text(const char* text, std::string_view what) { return &require(text, what); }

// An empty array may be null.
template <class T>
std::span<T> require_array(T* first, size_t count, std::string_view what) {
  return count == 0 ? std::span<T>() : std::span<T>(&require(first, what), count);
}

inline std::span<const std::byte> require_bytes(const void* first, size_t size, std::string_view what) {
  return require_array(static_cast<const std::byte*>(first), size, what);
}
inline std::span<std::byte> require_bytes(void* first, size_t size, std::string_view what) {
  return require_array(static_cast<std::byte*>(first), size, what);
}

}  // namespace cupola
