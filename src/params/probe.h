// Reads the names that device/probe.cuh makes a compiler produce.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/embedded.h"
#include "params/param.h"

namespace cupola {

// probe.cuh, alone.
EmbeddedFiles probe_files();

// The parameters, without offsets. Nothing if `symbol` is not a probe's.
std::optional<std::vector<Param>> params_from_probe(const std::string& symbol);

}  // namespace cupola
