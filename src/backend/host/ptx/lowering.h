#pragma once

#include "backend/host/ptx/values.h"

namespace cupola::host::ptx {

// One C++ statement, without its semicolon and on one line, that does what the PTX does. Throws Unsupported.
std::string lower(std::string_view text, std::span<const Binding> bindings, ModuleState& state);

}  // namespace cupola::host::ptx
