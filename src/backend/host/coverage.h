// Line coverage of the user's files, in gcov's format.
#pragma once

#include "backend/host/toolchain.h"

namespace cupola::host {

Arguments coverage_flags(std::string_view stem, Toolchain& toolchain);

// Copies the compiler's notes to `stem`.gcno, and gives assembly that adds its counts to `stem`.gcda. The
// compiler itself is kept away from there, since g++ would delete the counts of earlier runs.
std::string place_coverage(std::string_view assembly, const std::string& stem, const Toolchain& toolchain);

}  // namespace cupola::host
