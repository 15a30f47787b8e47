// Each subcommand gathers its facts as JSON, which is then printed as it is or as text.
#pragma once

#include <cupola/cupola.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

namespace cupola::cli {

using Report = nlohmann::ordered_json;

struct Failure : std::runtime_error {
  explicit Failure(cupola_status of_call) : std::runtime_error(cupola_last_error()), status(of_call) {}
  Failure(cupola_status kind, const std::string& message) : std::runtime_error(message), status(kind) {}
  cupola_status status;
};

inline void require(cupola_status status) {
  if (status != CUPOLA_OK) throw Failure(status);
}

// Calls a C function whose last parameter is its output, and returns that.
template <class Result, class Function, class... Args>
Result ask(Function function, Args... args) {
  Result result{};
  if constexpr (requires { result.struct_size; }) result.struct_size = sizeof result;
  require(function(args..., &result));
  return result;
}

template <class Object>
auto own(Object* handle, cupola_status (*release)(Object*)) {
  return std::unique_ptr<Object, decltype(release)>(handle, release);
}

// A path or a compiler's message may not be UTF-8.
inline std::string json_of(const Report& report) {
  return report.dump(2, ' ', false, Report::error_handler_t::replace) + '\n';
}

inline Report report_of(const Failure& failure) {
  return {{"error", {{"status", cupola_status_name(failure.status)}, {"message", failure.what()}}}};
}

inline std::string text_of(const Report& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

inline std::string architecture_of(const cupola_device_info& gpu) {
  return "sm_" + std::to_string(10 * gpu.compute_major + gpu.compute_minor);
}

// "512 bytes", "1.5 MiB".
inline std::string size_text(size_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
  constexpr std::array kUnits = {" KiB", " MiB", " GiB", " TiB"};
  size_t unit = 0;
  double size = static_cast<double>(bytes) / 1024;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  const long long tenths = std::llround(size * 10);
  return std::to_string(tenths / 10) + (tenths % 10 != 0 ? '.' + std::to_string(tenths % 10) : "") +
         kUnits.at(unit);
}

}  // namespace cupola::cli
