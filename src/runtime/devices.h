// What the back ends offer, by name: devices ("auto", "host", "cuda", "cuda:N"), architectures,
// dependencies and transports.
#pragma once

#include <cupola/communicator.h>
#include <cupola/dependency.h>

#include "backend/architecture.h"

#include <string_view>

#include "runtime/device.h"

namespace cupola {

size_t gpu_count();
cupola_device_info describe_device(std::string_view name);

// A GPU stays faulted, as its driver does. The host starts afresh for contexts that come after a fault.
// With no `is_checking`, it is as CUPOLA_CHECK was when the device was first opened so.
Device& open_device(std::string_view name, std::optional<bool> is_checking = std::nullopt);

std::unique_ptr<backend::Architecture> open_architecture(std::string_view name);

// These two wait for the other ranks.
std::shared_ptr<backend::Transport> connect_by_mpi(Device& device, uint64_t mpi_communicator,
                                                   backend::Seconds timeout);
using CommunicatorId = std::array<std::byte, CUPOLA_COMMUNICATOR_ID_SIZE>;
std::shared_ptr<backend::Transport> connect_by_id(Device& device, const CommunicatorId& id, int rank,
                                                  int size, backend::Seconds timeout);
CommunicatorId create_communicator_id();

cupola_dependency_info describe_dependency(cupola_dependency dependency);

}  // namespace cupola
