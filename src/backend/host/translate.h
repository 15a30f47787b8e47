#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace cupola::host {

// Each entry of entries.cuh has this in its name. One in a template's body has just this name.
constexpr std::string_view kEntryVariable = "cupola_entry";

// A kernel with __launch_bounds__ gets a static array of this name, with one byte for each thread allowed.
// The symbol table then has the bound of every instantiation.
constexpr std::string_view kLaunchBoundsVariable = "cupola_launch_bounds";

// In a checked module, each static __shared__ variable has a SharedArray of abi.cuh with this in its name.
constexpr std::string_view kSharedArrayVariable = "cupola_shared_array";

// Source to append before preprocessing, which `translate_device_code` turns into these instantiations.
std::string instantiation_requests(std::span<const std::string> instantiations);

// The same for a variable that needs only an entry, to append after translating.
std::string variable_request(size_t serial, std::string_view name);

// Whether anything outside the system's headers is `volatile`.
bool uses_volatile(std::string_view preprocessed);

struct DeviceCode {
  std::string text;
  std::set<std::string, std::less<>> variable_templates;  // their names, with no scope
  bool runs_ptx = false;  // the prelude must then have been read with CUPOLA_INLINE_PTX
};

struct DeviceOptions {
  bool may_inline_kernels = true;
  bool lists_shared_arrays = false;
};

// These turn preprocessed CUDA into C++ that needs only the prelude, with every line where it was.
DeviceCode translate_device_code(std::string_view preprocessed, const DeviceOptions& options = {});
std::string translate_host_code(std::string_view preprocessed);

}  // namespace cupola::host
