#pragma once

#include <cupola/status.h>

#include <stdexcept>
#include <string>

#include "base/text.h"

namespace cupola {

class Error : public std::runtime_error {
 public:
  Error(cupola_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  cupola_status status() const noexcept { return status_; }

 private:
  cupola_status status_;
};

// Out of line and cold, so that a check costs its caller one branch.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(cupola_status status, const Parts&... parts) {
  throw Error(status, concat(parts...));
}

// "`what`: No such file or directory", with the status that suits `error_number`.
[[noreturn]] void fail_with_errno(int error_number, std::string_view what);

// For clean-up, which has nobody to report to. Returns whether `action` succeeded.
template <class Action>
bool quietly(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace cupola
