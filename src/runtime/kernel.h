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
  backend::LaunchShape checked_shape(const cupola_launch_config& config) const;

 private:
  void check_resources(size_t threads, size_t shared_bytes) const;
  backend::Dim3 checked_cluster(const cupola_launch_config& config) const;
  void check_resident(const backend::LaunchShape& shape) const;

  template <class... Parts>
  [[noreturn, gnu::cold]] void refuse(cupola_status status, const Parts&... parts) const {
    fail(status, name(), ": ", parts...);
  }

  const std::shared_ptr<Module> module_;
  Device& device_;
  const Module::Function found_;
  const backend::FunctionInfo& limits_;
};

}  // namespace cupola
