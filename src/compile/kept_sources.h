#pragma once

#include "backend/compiler.h"

namespace cupola {

// For a module of the host that is built with -G, or under CUPOLA_COVERAGE: fills in `request.kept`, and
// writes out the text that is only in memory. For -G that goes below `cache_folder`, if there is one.
void keep_sources(backend::CompileRequest& request, const std::string& cache_folder);
void remove_kept_sources(const std::string& cache_folder);

}  // namespace cupola
