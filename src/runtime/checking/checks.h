// The checking mode, which finds bugs in a user's own program.
#pragma once

#include "runtime/checking/work.h"
#include "runtime/kernel.h"
#include "runtime/stream.h"

namespace cupola::checking {

// Fails if any of the work races with another stream's. Otherwise it counts as queued on `stream`.
void admit(Stream& stream, std::span<const WorkRef> works);
inline void admit(Stream& stream, const WorkRef& work) {
  if (work != nullptr) admit(stream, {&work, 1});
}

// Fails if two steps of a graph race.
void check_steps(std::span<const Step> steps);

// Waits for a kernel that was just queued, so that a fault is reported with its name.
void wait_for_kernel(Stream& stream, std::string_view name);

// Stream::submit for work of Cupola's own, for which the checking mode only waits.
template <class Command>
void submit_internal(Stream& stream, const Command& command, const char* name) {
  stream.submit(command, name);
  if (name != nullptr && stream.device().is_checking()) wait_for_kernel(stream, name);
}

// Queues a kernel and waits for it. Fails if the host's checker finds a bug, or if on a GPU it wrote outside
// one of its buffers.
void run_kernel(Stream& stream, backend::Launch launch, const Kernel& kernel, const Work& work);

}  // namespace cupola::checking
