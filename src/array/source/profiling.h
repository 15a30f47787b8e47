// What a profiler shows of a generated kernel.
#pragma once

#include "array/plan/plan.h"
#include "backend/compiler.h"

namespace cupola::array {

// Its first few operations and its result's type: "fused_multiply_add_tanh_sum_f32".
std::string kernel_name(const Expression& expression, std::span<const PlannedKernel> parts);

// With CUPOLA_KEEP_SOURCE, saves the source and its headers there, and asks for line information that names
// those files. The compiler never reads them.
void keep_source(std::string_view kernel_name, backend::CompileRequest& request);

}  // namespace cupola::array
