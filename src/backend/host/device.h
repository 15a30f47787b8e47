#pragma once

#include "backend/device.h"
#include "backend/host/compiler.h"

namespace cupola::host {

cupola_device_info device_info();
std::unique_ptr<backend::Device> open_device(FindHeaders find_toolkit_headers, bool is_checking);

}  // namespace cupola::host
