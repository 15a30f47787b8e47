// The checker's part in a whole program.
#pragma once

#include <cupola/check.h>

#include <functional>

#include "runtime/kernel.h"

namespace cupola::cudart {

using FindingHandler = std::function<void(const cupola_finding&)>;

// Before the program starts. With no handler, it is not checked.
void set_finding_handler(FindingHandler handler);
bool is_checked();

// Null if the program is not checked. A launch stays asynchronous, and reports when it has run.
std::shared_ptr<const backend::Inspection> inspection_for(const Kernel& kernel,
                                                          std::span<const std::byte> params);

}  // namespace cupola::cudart
