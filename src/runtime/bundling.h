// Makes a bundle's code, and picks the one for a device.
#pragma once

#include <functional>

#include "compile/bundle.h"
#include "runtime/binary.h"
#include "runtime/device.h"

namespace cupola {

// The options are checked against each target.
using JobForDevice = std::function<CompileJob(const cupola_device_info&)>;

std::shared_ptr<Binary> build_bundle(std::span<const char* const> targets, const JobForDevice& job_for,
                                     std::optional<Choice> choice = {});
std::shared_ptr<Binary> open_bundle(std::string_view image);

// Fails unless the bundle has code that the device runs.
const backend::Binary& code_for(Device& device, const Bundle& bundle);

}  // namespace cupola
