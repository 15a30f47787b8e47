#pragma once

#include <memory>

#include "backend/architecture.h"

namespace cupola::cuda {

// `name` is such as "sm_90" or "sm_90a".
std::unique_ptr<backend::Architecture> open_architecture(std::string_view name);

}  // namespace cupola::cuda
