#pragma once

#include "runtime/kernel.h"

namespace cupola {

// The hot path: it takes no lock, records no event and allocates nothing.
void launch(Stream& stream, const Pinned<Kernel>& kernel, const cupola_launch_config& config,
            std::span<const cupola_arg> args);

// The bytes of such a launch, for one that is made by other means.
void pack_args(const Signature& signature, std::span<const cupola_arg> args,
               std::span<std::byte> destination);

}  // namespace cupola
