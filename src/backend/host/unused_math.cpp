#include "backend/host/unused_math.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"

namespace cupola::host {
namespace {

// Each of the header's names starts with one of `prefixes`.
void cut_if_unused(std::string& text, std::string_view header,
                   std::initializer_list<std::string_view> prefixes) {
  // A line marker ends with 1 where a file is entered, and with 2 where it is returned to.
  const size_t entered = text.find(concat("/cupola/host/math/", header, "\" 1"));
  const size_t returned = text.find("/cupola/host/math.cuh\" 2", entered);
  if (returned == std::string::npos) return;
  const auto occurs_later = [&](std::string_view prefix) {
    return text.find(prefix, returned) != std::string::npos;
  };
  if (std::ranges::any_of(prefixes, occurs_later)) return;
  const size_t begin = text.find('\n', entered);
  text.erase(begin, text.rfind('\n', returned) - begin);
}

}  // namespace

void cut_unused_math(std::string& preprocessed) {
  cut_if_unused(preprocessed, "simd.cuh", {"__v"});
  cut_if_unused(preprocessed, "rounded.cuh",
                {"__da", "__dd", "__dm", "__dr", "__ds", "__fa", "__fd", "__ff", "__fm", "__fr", "__fs"});
  cut_if_unused(preprocessed, "quad.cuh", {"__nv_fp128_"});
}

}  // namespace cupola::host
