#pragma once

#include <cupola/tune.h>

#include "runtime/module.h"

namespace cupola::tuning {

std::shared_ptr<Module> tune(Stream& stream, CompileJob job, const cupola_tune_options& options,
                             std::span<const int64_t> size, std::span<const cupola_arg> args);

}  // namespace cupola::tuning
