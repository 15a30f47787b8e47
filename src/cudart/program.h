#pragma once

#include <cupola/module.h>

#include <string>
#include <vector>

namespace cupola::cudart {

struct ProgramRequest {
  std::vector<std::string> paths;
  std::vector<std::string> host_flags;
  std::vector<std::string> arguments;
};

// Builds a whole program for the host, runs it in this process, and gives what its `main` returns.
int run_program(const ProgramRequest& request, const cupola_compile_options& options);

}  // namespace cupola::cudart
