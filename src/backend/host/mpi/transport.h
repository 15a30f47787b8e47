#pragma once

#include "backend/device.h"
#include "backend/host/mpi/group.h"

namespace cupola::host::mpi {

// `device` is the host.
std::shared_ptr<backend::Transport> connect(backend::Device& device, std::unique_ptr<Group> group);

}  // namespace cupola::host::mpi
