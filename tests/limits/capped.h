// Each test of a limit runs in a process that dies if it takes much memory or processor time. The caps are
// many times what any test needs, and far below what a missing limit or a quadratic cost would take.
#pragma once

#include <cupola/cupola.hpp>

#include "support/support.h"

namespace cupola::test {

constexpr size_t kMebibyte = size_t{1} << 20;
constexpr size_t kMemoryCap = 2048 * kMebibyte;

class Capped : public testing::Test {
 protected:
  // Sets `context` and `stream` first. A compiler that `body` starts has the same caps.
  void within_caps(const std::function<void()>& body);

  Module compile(const std::string& source, const CompileOptions& options = {}) const {
    return Module::compile(context, source, options);
  }

  Context context{cupola_context{}};
  Stream stream;
};

std::string repeated(std::string_view text, size_t count);

// A file of zeros that takes no room on disk. Returns `path`.
std::string save_zeros(const std::string& path, size_t size);

}  // namespace cupola::test
