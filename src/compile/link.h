#pragma once

#include "compile/compile.h"
#include "compile/options.h"

namespace cupola {

// A module of the job's source and its links, if it has any. Each source is cached by itself, so after an
// edit only that one is compiled again.
Compiled compile_module(backend::Compiler& compiler, const CompileJob& job);

// Of all of its sources.
Digest key_of_module(backend::Compiler& compiler, const CompileJob& job);

}  // namespace cupola
