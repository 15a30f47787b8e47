#pragma once

#include <string>

namespace cupola::host {

// Most of a small module's compile is the parsing of the prelude. This cuts from preprocessed text the large
// families of intrinsics whose names do not occur after them.
void cut_unused_math(std::string& preprocessed);

}  // namespace cupola::host
