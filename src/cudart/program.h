#pragma once

#include <cupola/module.h>

#include <string>
#include <vector>

#include "cudart/checking.h"

namespace cupola::cudart {

struct ProgramRequest {
  std::vector<std::string> paths;
  std::vector<std::string> host_flags;
  std::vector<std::string> arguments;
  FindingHandler on_finding;  // if it is set, the kernels are checked
};

// Builds a whole program for the host, runs it in this process, and gives what its `main` returns.
int run_program(const ProgramRequest& request, const cupola_compile_options& options);

}  // namespace cupola::cudart
