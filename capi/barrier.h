// What every exported function goes through: exceptions become statuses, and outputs are zeroed on failure.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/borrowed.h"
#include "base/error.h"
#include "base/handle_table.h"

namespace cupola::capi {

// Sets the thread's last error from the exception being handled.
[[gnu::cold]] cupola_status report_current_exception();

template <class Body>
cupola_status guarded(const Body& body) {
  try {
    body();
    return CUPOLA_OK;
  } catch (...) {
    return report_current_exception();
  }
}

// Nothing is written before `make` returns, so an output may be one of the inputs.
template <class T, class Make>
cupola_status produce(T* out, const Make& make) {
  const cupola_status status = guarded([&] {
    T& result = require(out, "the output");
    result = make();
  });
  if (status != CUPOLA_OK && out != nullptr) *out = T{};
  return status;
}

// As produce, for the two halves of a pair.
template <class T, class Make>
cupola_status produce(T* first, T* second, const Make& make) {
  return produce(first, [&] {
    T& other = require(second, "the second output");
    try {
      const auto [one, two] = make();
      other = two;
      return one;
    } catch (...) {
      other = T{};
      throw;
    }
  });
}

// `make` gives `count` objects. Either all of them get a handle, or none does.
template <class T, class Make>
cupola_status produce_handles(typename T::Handle* outs, size_t count, const Make& make) {
  std::vector<typename T::Handle> handles;
  const cupola_status status = guarded([&] {
    const auto outputs = require_array(outs, count, "the outputs");
    auto made = make();
    handles.reserve(count);
    for (auto& each : made) handles.push_back(publish<T>(std::move(each)));
    std::ranges::copy(handles, outputs.begin());
  });
  if (status == CUPOLA_OK) return status;
  for (const auto handle : handles) quietly([&] { release<T>(handle); });
  if (outs != nullptr) std::fill_n(outs, count, nullptr);
  return status;
}

// Reads a struct that starts with its size, as an older or a newer program laid it out.
size_t checked_struct_size(const void* sized, std::string_view what);
void require_unknown_part_zero(const void* sized, size_t known_size, std::string_view what);

template <class T>
T read_struct(const T* sized, std::string_view what) {
  if (require(sized, what).struct_size == sizeof(T)) [[likely]] {
    return *sized;
  }
  T known{};
  require_unknown_part_zero(sized, sizeof known, what);
  std::memcpy(&known, sized, std::min(sizeof known, sized->struct_size));
  return known;
}

// Null means every default.
template <class T>
T read_options(const T* options) {
  return options != nullptr ? read_struct(options, "options") : T{};
}

// Fills as much as the caller's struct has, with zeros past what this version knows.
template <class T, class Make>
cupola_status produce_struct(T* sized, const Make& make) {
  return guarded([&] {
    const size_t size = checked_struct_size(sized, "the output");
    std::memset(static_cast<void*>(sized), 0, size);
    sized->struct_size = size;
    T known = make();
    known.struct_size = size;
    std::memcpy(sized, &known, std::min(sizeof known, size));
  });
}

template <class T>
cupola_status release_handle(typename T::Handle handle) {
  return guarded([&] {
    release<T>(handle);
    handle_table::run_deferred();
  });
}

}  // namespace cupola::capi
