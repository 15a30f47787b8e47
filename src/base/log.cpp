// Distributions configure spdlog and fmt as shared libraries; Cupola compiles them in.
#undef SPDLOG_COMPILED_LIB
#undef SPDLOG_SHARED_LIB
#undef FMT_SHARED
#define FMT_HEADER_ONLY 1
#define SPDLOG_NO_TLS 1

#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <array>
#include <cstdio>
#include <mutex>

#include "base/callback_pause.h"
#include "base/error.h"
#include "base/process.h"

namespace cupola {
namespace {

struct Level {
  std::string_view name;
  spdlog::level::level_enum spdlog_level;
};
constexpr std::array<Level, 5> kLevels = {{{"off", spdlog::level::off},
                                           {"error", spdlog::level::err},
                                           {"warning", spdlog::level::warn},
                                           {"info", spdlog::level::info},
                                           {"debug", spdlog::level::debug}}};
constexpr cupola_log_level kUnset = -1;

struct Destination {
  cupola_log_callback callback = nullptr;
  void* user = nullptr;
};

// These outlive a fork, which the lock and the logger do not.
constinit std::atomic<cupola_log_level> chosen_level = kUnset;
constinit Destination destination;
constinit thread_local bool inside_callback = false;

class StandardErrorSink final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    (void)std::fwrite(line.data(), 1, line.size(), stderr);
  }
  void flush_() override {}
};

struct Logging {
  Logging() {
    logger.set_level(spdlog::level::debug);
    logger.set_pattern("[%n %T.%e %l] %v");
    const std::string wanted = environment("CUPOLA_LOG").value_or("");
    for (size_t i = 0; i < kLevels.size(); ++i) {
      if (kLevels[i].name == wanted) environment_level = static_cast<cupola_log_level>(i);
    }
  }

  Destination current_destination() {
    const std::scoped_lock lock(mutex);
    return destination;
  }

  std::mutex mutex;
  cupola_log_level environment_level = kUnset;
  // Not in spdlog's registry, which belongs to the program.
  spdlog::logger logger{"cupola", std::make_shared<StandardErrorSink>()};
};

}  // namespace

void set_log_level(cupola_log_level level) {
  if (level < CUPOLA_LOG_OFF || level > CUPOLA_LOG_DEBUG) {
    fail(CUPOLA_ERROR_INVALID_VALUE, level, " is not a log level");
  }
  chosen_level = level;
}

void set_log_callback(cupola_log_callback callback, void* user) {
  const std::scoped_lock lock(per_process<Logging>().mutex);
  destination = {callback, user};
}

bool log_enabled(cupola_log_level level) {
  if (inside_callback) return false;
  auto& logging = per_process<Logging>();
  cupola_log_level threshold = chosen_level;
  if (threshold == kUnset) threshold = logging.environment_level;
  if (threshold == kUnset) {
    threshold = logging.current_destination().callback != nullptr ? CUPOLA_LOG_WARNING : CUPOLA_LOG_OFF;
  }
  return level <= threshold;
}

void write_log(cupola_log_level level, std::string_view message) {
  auto& logging = per_process<Logging>();
  const Destination target = logging.current_destination();
  if (target.callback == nullptr) {
    logging.logger.log(kLevels.at(static_cast<size_t>(level)).spdlog_level,
                       spdlog::string_view_t(message.data(), message.size()));
    return;
  }
  CallbackPause::run_outside(CallbackPause::Call([target, level, terminated = std::string(message)] {
    inside_callback = true;
    quietly([&] { target.callback(level, terminated.c_str(), target.user); });
    inside_callback = false;
  }));
}

}  // namespace cupola
