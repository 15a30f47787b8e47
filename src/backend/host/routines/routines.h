// The host's routines. Those that need a library of the system load it when they are first asked for.
#pragma once

#include "backend/command.h"
#include "backend/dependency.h"

namespace cupola::host {

// As Device::prepare.
size_t prepare_routine(const backend::NodeRoutine& routine);
// For a routine that was prepared.
void call_routine(const backend::LibraryCall& call);

backend::Dependency lapack_dependency();
backend::Dependency fftw_dependency();

}  // namespace cupola::host
