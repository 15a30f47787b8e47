#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <span>
#include <system_error>

#include "cli/options.h"

namespace cupola::cli {
namespace {

Report report_of_finding(const cupola_finding& finding) {
  Report places = Report::array();
  for (const cupola_finding_place& place : std::span(finding.places, finding.place_count)) {
    Report& added = places.emplace_back(Report{
        {"action", place.action}, {"file", place.file}, {"line", place.line}, {"source", place.source}});
    if (finding.is_warning == 0) added.update({{"thread", place.thread}, {"block", place.block}});
  }
  return {{"kind", cupola_finding_kind_name(finding.kind)},
          {"is_warning", finding.is_warning != 0},
          {"kernel", finding.kernel},
          {"summary", finding.summary},
          {"memory", finding.memory},
          {"places", places},
          {"text", finding.text}};
}

// What the run comes to. The program may end the process from anywhere, so this is settled by an exit
// handler.
class Outcome {
 public:
  explicit Outcome(bool as_json) {
    if (as_json) {
      json_output_ = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
      if (json_output_ == nullptr || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        throw std::system_error(errno, std::generic_category(), "cannot set standard output aside");
    }
    // It is the first handler, so it runs after the program's, and after the last kernel.
    if (on_exit([](int code, void* self) { static_cast<Outcome*>(self)->settle(code); }, this) != 0)
      throw std::bad_alloc();
  }

  void add(const cupola_finding& finding) {
    const std::scoped_lock lock(mutex_);
    errors_ += finding.is_warning == 0 ? 1 : 0;
    findings_.push_back(report_of_finding(finding));
    if (json_output_ != nullptr) return;
    (void)std::fflush(stdout);
    (void)std::fprintf(stderr, "cupola: %s\n", finding.text);
  }

  void fail(const Failure& failure) { failure_ = report_of(failure); }

 private:
  void settle(int code) {
    if (getpid() != process_) return;  // a child that the program forked
    const std::scoped_lock lock(mutex_);
    (void)std::fflush(stdout);
    if (json_output_ != nullptr) {
      const Report report =
          failure_.is_null() ? Report{{"exit_code", code}, {"findings", findings_}} : failure_;
      (void)std::fputs(json_of(report).c_str(), json_output_);
    } else if (errors_ > 0) {
      (void)std::fprintf(stderr, "cupola: the checker found %zu %s\n", errors_,
                         errors_ == 1 ? "bug" : "bugs");
    }
    // The C library lets a handler exit again, and then runs those that are left.
    if (errors_ > 0 && code == 0) std::exit(1);  // NOLINT(concurrency-mt-unsafe)
  }

  const pid_t process_ = getpid();
  std::FILE* json_output_ = nullptr;
  std::mutex mutex_;
  Report findings_ = Report::array();
  size_t errors_ = 0;
  Report failure_;
};

}  // namespace

int run(const RunRequest& request) {
  static auto* const outcome = new Outcome(request.as_json);  // it outlasts every static destructor
  const std::vector<const char*> paths = c_strings(request.paths);
  const std::vector<const char*> host_flags = c_strings(request.host_flags);
  const std::vector<const char*> arguments = c_strings(request.arguments);
  const auto on_finding = [](const cupola_finding* finding, void* /*user*/) { outcome->add(*finding); };
  const cupola_program program{.struct_size = sizeof program,
                               .paths = paths.data(),
                               .path_count = paths.size(),
                               .host_flags = host_flags.data(),
                               .host_flag_count = host_flags.size(),
                               .arguments = arguments.data(),
                               .argument_count = arguments.size(),
                               .on_finding = request.skips_checks ? nullptr : +on_finding};
  try {
    const Options options(request.compile);
    const cupola_compile_options compile_options = options.get();
    return ask<int32_t>(cupola_program_run, &program, &compile_options);
  } catch (const Failure& failure) {
    if (!request.as_json) throw;
    outcome->fail(failure);
    return 1;
  }
}

}  // namespace cupola::cli
