// Ranks that make different calls hang, or get wrong results. So in the checking mode they compare first.
#pragma once

#include "runtime/stream.h"

namespace cupola::checking {

// Waits for each rank that takes part, and fails if one is about to do something else.
void agree(Stream& stream, const backend::Collective& collective);

// For a new communicator, in either mode: fails unless all ranks or none are in the checking mode.
void agree_on_mode(Stream& stream, backend::Transport& transport);

}  // namespace cupola::checking
