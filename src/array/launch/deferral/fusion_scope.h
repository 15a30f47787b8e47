// The calling thread's promise that no other library writes the shared memory that its operations read.
#pragma once

#include "array/graph/node.h"
#include "runtime/stream.h"

namespace cupola::array {

void begin_fusion();
void end_fusion();
// Puts the scope of the thread's present task aside, and takes up that of `task`.
void set_fusion_task(uint64_t task);

// False outside a scope. Inside one, `node` is evaluated on `stream` at its end, if it is still held.
bool defer_to_fusion_scope(const std::shared_ptr<Node>& node, Stream& stream);

// Inside a scope, its end waits for `stream`, a host's, which has work on shared memory.
void wait_at_end_of_fusion_scope(Stream& stream);

}  // namespace cupola::array
