// Which rows of the table an instruction's name fits.
#pragma once

#include <vector>

#include "backend/host/ptx/instructions.h"

namespace cupola::host::ptx {

// "ld.shared::cta.L2::128B.v2.f32" has the modifiers "shared" and "v2": hints for a GPU's caches are left
// out.
struct Name {
  explicit Name(std::string_view dotted);

  bool has(std::string_view modifier) const;
  bool fits(const Instruction& row) const;

  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<std::string_view> types;
  bool has_cache_policy = false;  // as its last operand
};

// The size of a type such as "f16x2". It is 0 for one that the host lacks.
size_t bits_of(std::string_view type);

}  // namespace cupola::host::ptx
