// Which of a module's kernels can reach something that the host cannot run, and by way of which lines.
#pragma once

#include <functional>
#include <string>

#include "backend/compiler.h"
#include "backend/host/assembly.h"

namespace cupola::host {

std::set<std::string> kernels_of(std::string_view text, const Assembly& assembly);

struct Refusals {
  std::vector<backend::Symbol> kernels;
  // The runtime API's functions that the module names. Only host code and refused kernels call them.
  std::vector<std::string> runtime_calls;
};

// `unoptimized` compiles the module again with no inlining and with line information. It is called only when
// a kernel is in doubt. The lines of a file that `is_supplied` are left out of the messages. For a unit, all
// that it exports counts as a kernel.
Refusals find_refusals(std::string_view assembly, bool is_unit,
                       const std::function<std::string()>& unoptimized,
                       const std::function<bool(std::string_view file)>& is_supplied);

// Those of the units, and of all that reaches one of them from another unit.
std::vector<backend::Symbol> refusals_across(std::span<const backend::Unit> units);

}  // namespace cupola::host
