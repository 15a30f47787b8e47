#pragma once

#include "backend/device.h"

namespace cupola::cuda {

class PrimaryContext;

// Zero with no driver. Fails if the driver is broken or too old.
size_t device_count();

// These two fail with the reason if there is no such GPU. Only opening one makes its primary context.
cupola_device_info device_info(size_t ordinal);
std::unique_ptr<backend::Device> open_device(size_t ordinal);

// `device` is one that open_device gave.
const PrimaryContext& context_of(backend::Device& device);

}  // namespace cupola::cuda
