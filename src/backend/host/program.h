#pragma once

#include "backend/program.h"

namespace cupola::host {

// `image` is a shared object that the host's compiler made. Each load has variables of its own.
std::unique_ptr<backend::Program> load_program(const backend::Binary& binary, size_t multiprocessors);

}  // namespace cupola::host
