// How a kernel's loads and stores walk through memory.
#pragma once

#include "array/plan/kernel.h"

namespace cupola::array {

// The load that moves the most bytes, or null.
const Value* main_load(const FusedKernel& kernel);

// Which of the outer and inner loops takes the smallest steps in `at`, or kNoValue.
ValueId fastest_loop(const FusedKernel& kernel, const Affine& at);

// Whether a reduction's main load is fastest along the loops that it reduces.
bool walks_inner(const FusedKernel& kernel);

// Whether `lanes` neighbouring positions of `loop` are always one aligned access.
bool is_vector(const FusedKernel& kernel, const Value& access, ValueId loop, int64_t lanes);

// The most positions of `loop` that a thread should take together: `leader` must be a vector, and so must
// half of the accesses. Unless it is `ragged`, the loop must be a whole number of them.
int64_t choose_lanes(const FusedKernel& kernel, const Value* leader, ValueId loop, bool ragged);

// The size of the widest element that is loaded or stored along `loop`.
int64_t widest_along(const FusedKernel& kernel, ValueId loop);

bool has_own_loops(const FusedKernel& kernel);
bool needs_wide_index(const FusedKernel& kernel);

// Whether a write could change an element that another thread has yet to read.
bool has_hazard(const FusedKernel& kernel, const Value& load);

}  // namespace cupola::array
