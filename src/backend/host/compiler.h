#pragma once

#include <memory>

#include "backend/compiler.h"
#include "backend/dependency.h"

namespace cupola {
// All that is under device/.
EmbeddedFiles host_device_files();
}  // namespace cupola

namespace cupola::host {

// Uses $CUPOLA_CXX, or else the first of c++, g++ and clang++ on PATH.
std::unique_ptr<backend::Compiler> create_compiler();
backend::Dependency compiler_dependency();

}  // namespace cupola::host
