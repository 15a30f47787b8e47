#pragma once

#include "array/plan/plan.h"
#include "array/source/params.h"
#include "backend/compiler.h"

namespace cupola::array {

struct GeneratedKernel {
  std::span<const PlannedKernel> parts;  // more than one for a batch
  std::string name;
  std::string text;  // empty for a call of a library
  backend::Dim3 grid;
  std::vector<std::byte> params;
  std::vector<Patch> patches;
};

// One for each of the step's launches.
std::vector<GeneratedKernel> generate(const Expression& expression, const PlannedStep& step);

backend::CompileRequest request_for(std::string text);

// Compiles a user's operation alone, so that an error shows the line of its body.
backend::CompileRequest request_to_check(const ElementOp& op);

}  // namespace cupola::array

namespace cupola {
EmbeddedFiles array_device_files();
}
