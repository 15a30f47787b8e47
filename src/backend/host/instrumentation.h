// How a module is built to call the functions of hooks.cuh.
#pragma once

#include "backend/host/toolchain.h"

namespace cupola::host {

// A call before each access, and code that is laid out in the order of its source.
Arguments lockstep_flags(bool is_clang);

// Those, and all else that the checker needs.
Arguments checking_flags(bool is_clang, bool in_lockstep);

// Gives the assembly. Clang would instrument code that it has optimized, where the copy of a struct has
// become separate reads, some of nothing but padding. So it is run in steps, which instrument first.
std::string compile_for_checking(Toolchain& toolchain, const Arguments& flags, const std::string& path);

// Puts unused bytes before each thread-local variable, so that an access just outside one __shared__ array
// does not land in the next.
std::string with_gaps_around_shared_arrays(std::string_view assembly);

// The user's files, among those that `preprocessed` came from.
std::vector<backend::Source> users_sources(std::string_view preprocessed, const Toolchain& toolchain);

}  // namespace cupola::host
