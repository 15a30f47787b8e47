// What belongs to the process, and to no object.
#ifndef CUPOLA_CPP_LIBRARY_HPP
#define CUPOLA_CPP_LIBRARY_HPP

#include <cupola/cpp/handle.hpp>
#include <string>

namespace cupola {
inline namespace cpp {

inline std::string version() { return cupola_version(); }

inline size_t device_count() { return internal::get<size_t>(cupola_device_count); }

inline cupola_device_info device_info(const std::string& device = "auto") {
  return internal::get_info<cupola_device_info>(cupola_device_get_info, device.c_str());
}

// With `native`, only those that the hardware has instructions for.
inline cupola_type_uses type_uses(cupola_type type, const std::string& device = "auto", bool native = false) {
  cupola_type_uses uses = 0;
  cupola_type_uses native_uses = 0;
  check(cupola_device_get_type_uses(device.c_str(), type, &uses, &native_uses));
  return native ? native_uses : uses;
}

inline void set_log_level(cupola_log_level level) { check(cupola_log_set_level(level)); }

inline void set_log_callback(cupola_log_callback callback, void* user = nullptr) {
  check(cupola_log_set_callback(callback, user));
}

inline cupola_dependency_info dependency_info(cupola_dependency dependency) {
  return internal::get_info<cupola_dependency_info>(cupola_dependency_get_info, dependency);
}

inline cupola_cache_info cache_info() { return internal::get_info<cupola_cache_info>(cupola_cache_get_info); }

inline void clear_cache() { check(cupola_cache_clear()); }

}  // namespace cpp
}  // namespace cupola

#endif
