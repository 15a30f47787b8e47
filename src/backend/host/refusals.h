// Which of a module's kernels can reach something that the host cannot run, and by way of which lines.
#pragma once

#include <functional>
#include <string>

#include "backend/program.h"

namespace cupola::host {

struct Refusals {
  std::vector<backend::Symbol> kernels;
  // The runtime API's functions that the module names. Only host code and refused kernels call them.
  std::vector<std::string> runtime_calls;
};

// `unoptimized` compiles the module again with no inlining and with line information. It is called only when
// a kernel is in doubt. The lines of a file that `is_supplied` are left out of the messages.
Refusals find_refusals(std::string_view assembly, const std::function<std::string()>& unoptimized,
                       const std::function<bool(std::string_view file)>& is_supplied);

}  // namespace cupola::host
