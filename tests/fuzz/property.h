// What every fuzz target shares. Each defines `check`, which takes any bytes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <source_location>
#include <string_view>

#include "base/error.h"

namespace cupola::fuzz {

void check(std::string_view input);

inline void require(bool holds, const char* property,
                    std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: it is not true that %s\n", where.file_name(), where.line(), property);
  std::abort();
}

// The result of `parse`, or nothing if it refuses its input. Any exception but an Error ends the run.
template <class Parse>
auto attempt(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error& error) {
    require(error.status() != CUPOLA_OK && error.status() != CUPOLA_ERROR_INTERNAL,
            "a refusal blames the input");
    require(*error.what() != '\0', "a refusal has a message");
    return std::nullopt;
  }
}

inline bool lies_within(std::string_view part, std::string_view whole) {
  return part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size();
}

}  // namespace cupola::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cupola::fuzz::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
