#pragma once

#include <cupola/log.h>

#include <exception>

#include "base/text.h"

namespace cupola {

void set_log_level(cupola_log_level level);
void set_log_callback(cupola_log_callback callback, void* user);

bool log_enabled(cupola_log_level level);
void write_log(cupola_log_level level, std::string_view message);

// May run the user's callback, so call it with a lock held only inside a CallbackPause.
template <class... Parts>
void log(cupola_log_level level, const Parts&... parts) noexcept {
  try {
    if (log_enabled(level)) write_log(level, concat(parts...));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost message must not fail the call
  }
}

}  // namespace cupola
