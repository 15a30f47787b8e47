#pragma once

#include "array/plan/kernel.h"

namespace cupola::array {

// Orders the loops so that the fastest walks through memory, and merges those that one loop can do.
void simplify_loops(FusedKernel& kernel);

// Gives a kernel of one element a loop, so that it is the same kernel as for any other count.
void add_unit_loop(FusedKernel& kernel);

}  // namespace cupola::array
