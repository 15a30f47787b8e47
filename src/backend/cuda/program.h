#pragma once

#include <cupola/device.h>

#include "backend/cuda/primary_context.h"
#include "backend/program.h"

namespace cupola::cuda {

std::unique_ptr<backend::Program> load_program(const PrimaryContext& context,
                                               const cupola_device_info& device,
                                               const backend::Binary& binary);

}  // namespace cupola::cuda
