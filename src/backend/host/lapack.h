// The host's routines, from the system's LAPACK, which is loaded when it is first asked for.
#pragma once

#include "backend/command.h"
#include "backend/dependency.h"

namespace cupola::host {

// As Device::prepare.
size_t prepare_lapack(const backend::NodeRoutine& routine);
// For a routine that was prepared.
void call_lapack(const backend::LibraryCall& call);

backend::Dependency lapack_dependency();

}  // namespace cupola::host
