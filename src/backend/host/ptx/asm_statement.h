#pragma once

#include "backend/host/ptx/syntax.h"
#include "backend/host/tokens.h"

namespace cupola::host::ptx {

struct Replacement {
  std::string code;
  bool runs;  // it needs cupola/host/ptx.cuh; or else it is a mark that refuses each kernel that can reach it
};

// For the `asm` statement whose parenthesis is at `opening`.
Replacement translate_asm(const Tokens& tokens, size_t opening, ModuleState& state);

}  // namespace cupola::host::ptx
