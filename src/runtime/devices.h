// What the back ends offer, by name: devices ("auto", "host", "cuda", "cuda:N"), architectures, dependencies.
#pragma once

#include <cupola/dependency.h>

#include "backend/architecture.h"

#include <string_view>

#include "runtime/device.h"

namespace cupola {

size_t gpu_count();
cupola_device_info describe_device(std::string_view name);

// A GPU stays faulted, as its driver does. The host starts afresh for contexts that come after a fault.
Device& open_device(std::string_view name);

std::unique_ptr<backend::Architecture> open_architecture(std::string_view name);

cupola_dependency_info describe_dependency(cupola_dependency dependency);

}  // namespace cupola
