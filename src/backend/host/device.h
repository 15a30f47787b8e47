#pragma once

#include "backend/device.h"

namespace cupola::host {

cupola_device_info device_info();
std::unique_ptr<backend::Device> open_device();

}  // namespace cupola::host
