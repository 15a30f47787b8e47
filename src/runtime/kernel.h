#pragma once

#include <cupola/launch.h>

#include "runtime/module.h"

namespace cupola {

class Kernel : Immovable {
 public:
  using Handle = cupola_kernel;
  static constexpr HandleKind kHandleKind = HandleKind::kernel;

  static std::shared_ptr<Kernel> find(std::shared_ptr<Module> module, std::string_view name);
  static std::shared_ptr<Kernel> declare(std::shared_ptr<Module> module, std::string_view name,
                                         std::string_view types);
  Kernel(std::shared_ptr<Module> module, Module::Function found);

  Device& device() const { return device_; }
  Module& module() const { return *module_; }
  const backend::Function& function() const { return *found_.function; }
  const std::shared_ptr<Signature>& signature() const { return found_.signature; }
  const char* name() const { return found_.name; }
  void* native() const { return device_.native(function().native(), "a kernel"); }

  cupola_kernel_info info() const;
  size_t occupancy(size_t threads, size_t shared_bytes) const;
  size_t suggested_threads(size_t shared_bytes) const;

  // Fails unless this kernel can be launched so on its device.
  backend::LaunchShape checked_shape(const cupola_launch_config& config) const {
    return is_plain(config) ? plain_shape(config) : checked_unusual_shape(config);
  }
  static bool is_tuned(const cupola_launch_config& config) {
    return (static_cast<uint32_t>(config.priority) | config.shared_carveout_percent | config.l2_hit_percent |
            backend::address_of(config.l2_window.buffer)) != 0;
  }
  backend::LaunchTuning checked_tuning(const cupola_launch_config& config) const;

 private:
  // Within every limit, with no cluster and not cooperative. A block's zero wraps around, and so is past its
  // limit.
  bool is_plain(const cupola_launch_config& config) const {
    size_t unusual =
        (config.flags & ~uint64_t{CUPOLA_LAUNCH_DEPENDENT}) |
        static_cast<size_t>(config.shared_bytes > limits_.max_dynamic_shared_bytes) |
        static_cast<size_t>(config.block[0] * config.block[1] * config.block[2] > limits_.max_threads);
    for (size_t axis = 0; axis < 3; ++axis) {
      unusual |= config.cluster[axis] | limits_.required_cluster[axis] |
                 static_cast<size_t>(config.block[axis] - 1 >= device_info_.max_block[axis]) |
                 static_cast<size_t>(config.grid[axis] > device_info_.max_grid[axis]);
    }
    return unusual == 0;
  }
  static backend::Dim3 narrow(const size_t (&extent)[3]) {
    return {static_cast<uint32_t>(extent[0]), static_cast<uint32_t>(extent[1]),
            static_cast<uint32_t>(extent[2])};
  }
  backend::LaunchShape plain_shape(const cupola_launch_config& config) const {
    return {.grid = narrow(config.grid),
            .block = narrow(config.block),
            .shared_bytes = static_cast<uint32_t>(config.shared_bytes),
            .dependent = (config.flags & CUPOLA_LAUNCH_DEPENDENT) != 0 && device_info_.compute_major >= 9};
  }
  backend::LaunchShape checked_unusual_shape(const cupola_launch_config& config) const;
  void check_resources(size_t threads, size_t shared_bytes) const;
  backend::Dim3 checked_cluster(const cupola_launch_config& config) const;
  void check_resident(const backend::LaunchShape& shape) const;

  template <class... Parts>
  [[noreturn, gnu::cold]] void refuse(cupola_status status, const Parts&... parts) const {
    fail(status, name(), ": ", parts...);
  }

  const std::shared_ptr<Module> module_;
  Device& device_;
  const cupola_device_info& device_info_;
  const Module::Function found_;
  const backend::FunctionInfo& limits_;
};

}  // namespace cupola
