// Devices by name: "auto", "host", "cuda", "cuda:N".
#pragma once

#include <string_view>

#include "runtime/device.h"

namespace cupola {

size_t gpu_count();
cupola_device_info describe_device(std::string_view name);

// A GPU stays faulted, as its driver does. The host starts afresh for contexts that come after a fault.
Device& open_device(std::string_view name);

}  // namespace cupola
