#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cupola {

struct ProgramResult {
  bool failed = false;  // false too if the program that loaded Cupola reaped the child first
  std::string output;   // standard output and error together
};

// Runs arguments[0], a full path, in `folder` and with no shell. `overrides` are NAME=value entries that
// replace the environment's.
ProgramResult run_program(const std::vector<std::string>& arguments, const std::string& folder,
                          const std::vector<std::string>& overrides);

// The full path of an executable that is named by a path, or is on PATH.
std::optional<std::string> find_program(const std::string& name);

}  // namespace cupola
