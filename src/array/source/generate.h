#pragma once

#include "array/plan/plan.h"
#include "array/source/params.h"
#include "backend/compiler.h"

namespace cupola::array {

struct GeneratedKernel {
  std::string name;
  std::string text;
  std::vector<std::byte> params;
  std::vector<Patch> patches;
};

// For any method but `library`.
GeneratedKernel generate(const Expression& expression, const PlannedKernel& planned);

backend::CompileRequest request_for(std::string text);

// Compiles a user's operation alone, so that an error shows the line of its body.
backend::CompileRequest request_to_check(const ElementOp& op);

// The plan and its source, for people.
std::string explain(const Expression& expression, const std::vector<PlannedKernel>& plan);

}  // namespace cupola::array

namespace cupola {
EmbeddedFiles array_device_files();
}
