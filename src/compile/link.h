#pragma once

#include "compile/compile.h"
#include "compile/options.h"

namespace cupola {

// A module of `request`'s source and the `links`, if there are any. Each source is cached by itself, so after
// an edit only that one is compiled again.
Compiled compile_module(backend::Compiler& compiler, backend::CompileRequest request,
                        std::vector<LinkedSource> links);

}  // namespace cupola
