#pragma once

#include <cupola/device.h>

#include <string>

#include "types/type.h"

namespace cupola {

struct TypeUses {
  cupola_type_uses all;
  cupola_type_uses native;  // those that the hardware has instructions for
};

TypeUses uses_on(const cupola_device_info& device, Type type);

// "arithmetic, atomic add". Fails on a bit that is not a use.
std::string describe_uses(cupola_type_uses uses);

}  // namespace cupola
