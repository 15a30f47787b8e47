#include "runtime/kernel.h"

#include "runtime/buffer.h"

namespace cupola {
namespace {

using Extent = const size_t (&)[3];

std::string to_string(const auto& extent) {
  return concat('(', extent[0], ", ", extent[1], ", ", extent[2], ')');
}

bool exceeds(Extent extent, Extent limit) {
  return extent[0] > limit[0] || extent[1] > limit[1] || extent[2] > limit[2];
}
bool has_zero(Extent extent) { return extent[0] == 0 || extent[1] == 0 || extent[2] == 0; }
bool is_unset(const auto& extent) { return (extent[0] | extent[1] | extent[2]) == 0; }

}  // namespace

std::shared_ptr<Kernel> Kernel::find(std::shared_ptr<Module> module, std::string_view name) {
  if (auto instance = module->instance_for(name)) module = std::move(instance);
  const Module::Function& found = module->function(name);
  return std::make_shared<Kernel>(std::move(module), found);
}

std::shared_ptr<Kernel> Kernel::declare(std::shared_ptr<Module> module, std::string_view name,
                                        std::string_view types) {
  Module::Function found = module->function(name);
  found.signature = std::make_shared<Signature>(found.signature->declared_as(types));
  return std::make_shared<Kernel>(std::move(module), std::move(found));
}

Kernel::Kernel(std::shared_ptr<Module> module, Module::Function found)
    : module_(std::move(module)),
      device_(module_->device()),
      device_info_(device_.info()),
      found_(std::move(found)),
      limits_(function().info()) {}

cupola_kernel_info Kernel::info() const {
  return {.name = name(),
          .max_threads_per_block = limits_.max_threads,
          .max_dynamic_shared_bytes = limits_.max_dynamic_shared_bytes,
          .static_shared_bytes = limits_.static_shared_bytes,
          .local_bytes = limits_.local_bytes,
          .registers = limits_.registers};
}

size_t Kernel::occupancy(size_t threads, size_t shared_bytes) const {
  device_.require_usable();
  if (threads == 0) refuse(CUPOLA_ERROR_INVALID_VALUE, "a block cannot have 0 threads");
  check_resources(threads, shared_bytes);
  return function().blocks_per_multiprocessor(threads, shared_bytes);
}

size_t Kernel::suggested_threads(size_t shared_bytes) const {
  device_.require_usable();
  check_resources(1, shared_bytes);
  return function().suggested_threads(shared_bytes);
}

backend::LaunchShape Kernel::checked_unusual_shape(const cupola_launch_config& config) const {
  if (has_zero(config.block)) {
    refuse(CUPOLA_ERROR_INVALID_VALUE, "block ", to_string(config.block),
           " has no threads; an unused dimension is 1");
  }
  if (exceeds(config.block, device_info_.max_block)) {
    refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, "block ", to_string(config.block), " is past the limit of ",
           to_string(device_info_.max_block));
  }
  if (exceeds(config.grid, device_info_.max_grid)) {
    refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, "grid ", to_string(config.grid), " is past the limit of ",
           to_string(device_info_.max_grid));
  }
  if ((config.flags & ~uint64_t{CUPOLA_LAUNCH_COOPERATIVE | CUPOLA_LAUNCH_DEPENDENT}) != 0) {
    refuse(CUPOLA_ERROR_INVALID_VALUE, config.flags, " is not a set of CUPOLA_LAUNCH_ flags");
  }
  check_resources(config.block[0] * config.block[1] * config.block[2], config.shared_bytes);

  backend::LaunchShape shape = plain_shape(config);
  if (!is_unset(config.cluster) || !is_unset(limits_.required_cluster))
    shape.cluster = checked_cluster(config);
  shape.cooperative = (config.flags & CUPOLA_LAUNCH_COOPERATIVE) != 0;
  if (shape.cooperative) check_resident(shape);
  return shape;
}

backend::LaunchTuning Kernel::checked_tuning(const cupola_launch_config& config) const {
  constexpr uint32_t kAll = 100;
  for (const auto& [percent, what] : {std::pair(config.shared_carveout_percent, "a shared-memory carve-out"),
                                      std::pair(config.l2_hit_percent, "the part of an L2 window to keep")}) {
    if (percent > kAll) refuse(CUPOLA_ERROR_INVALID_VALUE, what, " is at most 100 percent, not ", percent);
  }
  backend::LaunchTuning tuning{.priority = config.priority,
                               .shared_carveout_percent = config.shared_carveout_percent,
                               .l2_hit_percent = config.l2_hit_percent};
  if (config.l2_window.buffer == nullptr) return tuning;
  const Pinned<Buffer> buffer = lookup<Buffer>(config.l2_window.buffer);
  buffer->check_use(device_, CUPOLA_ACCESS_READ, "the kernel");
  tuning.l2_window = buffer->locate(config.l2_window);
  // Under jit such an array is elsewhere in each call, and a window is only a hint.
  tuning.l2_window_bytes = buffer->is_placeholder() ? 0 : size_in_bytes(config.l2_window);
  return tuning;
}

void Kernel::check_resources(size_t threads, size_t shared_bytes) const {
  if (threads > limits_.max_threads) {
    const bool is_own_limit = limits_.max_threads < device_info_.max_threads_per_block;
    refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, "a block of ", threads, " threads is past the limit of ",
           limits_.max_threads, is_own_limit ? " that its launch bounds or its registers set" : "");
  }
  if (shared_bytes > limits_.max_dynamic_shared_bytes) {
    refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, shared_bytes,
           " bytes of dynamic shared memory are past the limit of ", limits_.max_dynamic_shared_bytes);
  }
}

backend::Dim3 Kernel::checked_cluster(const cupola_launch_config& config) const {
  const size_t most = device_info_.max_cluster_blocks;
  if (most == 0) refuse(CUPOLA_ERROR_UNSUPPORTED, "there are no cluster launches on ", device_info_.id);

  backend::Dim3 cluster = limits_.required_cluster;
  if (!is_unset(config.cluster)) {
    if (has_zero(config.cluster)) {
      refuse(CUPOLA_ERROR_INVALID_VALUE, "cluster ", to_string(config.cluster),
             " has no blocks; an unused dimension is 1");
    }
    if (exceeds(config.cluster, {most, most, most}) || backend::volume(narrow(config.cluster)) > most) {
      refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, "cluster ", to_string(config.cluster), " is past the limit of ",
             most, " blocks");
    }
    if (!is_unset(cluster) && cluster != narrow(config.cluster)) {
      refuse(CUPOLA_ERROR_INVALID_VALUE, "cluster ", to_string(config.cluster),
             " is not its __cluster_dims__", to_string(cluster));
    }
    cluster = narrow(config.cluster);
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    if (cluster.at(axis) != 0 && config.grid[axis] % cluster.at(axis) != 0) {
      refuse(CUPOLA_ERROR_INVALID_VALUE, "cluster ", to_string(cluster), " does not divide grid ",
             to_string(config.grid));
    }
  }
  return cluster;
}

void Kernel::check_resident(const backend::LaunchShape& shape) const {
  const size_t each = function().blocks_per_multiprocessor(backend::volume(shape.block), shape.shared_bytes);
  const auto multiprocessors = static_cast<size_t>(device_info_.multiprocessor_count);
  if (backend::volume(shape.grid) > each * multiprocessors) {
    refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, "a cooperative grid of ", backend::volume(shape.grid),
           " blocks cannot be resident: at most ", each * multiprocessors, " of this size fit (", each,
           " on each of ", count_of(multiprocessors, "multiprocessor"), ')');
  }
}

}  // namespace cupola
