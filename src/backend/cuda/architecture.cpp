#include "backend/cuda/architecture.h"

#include <charconv>

#include "backend/cuda/compiler.h"
#include "base/error.h"

namespace cupola::cuda {
namespace {

int parse_number(std::string_view name) {
  constexpr std::string_view kPrefix = "sm_";
  if (name.starts_with(kPrefix)) {
    std::string_view digits = name.substr(kPrefix.size());
    if (digits.ends_with('a') || digits.ends_with('f')) digits.remove_suffix(1);
    int number = 0;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, number).ptr == end && number >= 10 && number < 1000)
      return number;
  }
  fail(CUPOLA_ERROR_INVALID_VALUE, quote(name), " is not the name of a GPU architecture, such as sm_90");
}

// The 40 of "Used 40 registers", or 0 if the line has no such unit.
size_t number_before(std::string_view line, std::string_view unit) {
  const size_t end = line.find(unit);
  if (end == std::string_view::npos) return 0;
  size_t number = 0;
  std::from_chars(line.data() + (line.substr(0, end).rfind(' ') + 1), line.data() + end, number);
  return number;
}

class Architecture final : public backend::Architecture {
 public:
  explicit Architecture(std::string_view name)
      : name_(name), number_(parse_number(name)), compiler_(create_compiler({kAnyDriver, number_})) {}

  cupola_device_info info() const override {
    cupola_device_info info{
        .backend = CUPOLA_BACKEND_CUDA, .compute_major = number_ / 10, .compute_minor = number_ % 10};
    copy_text(info.id, name_);
    return info;
  }

  backend::Compiler& compiler() override { return *compiler_; }

  std::vector<std::string> flags() const override {
    return {"--gpu-architecture=" + name_, "--ptxas-options=--verbose"};
  }

  Report read_log(std::string_view log) const override {
    constexpr std::string_view kHeading = "Function properties for ";
    Report report;
    backend::FunctionInfo* function = nullptr;
    // The linker's lines start with "info", and come after those of ptxas, which they so replace.
    for (const std::string_view line : split(log, '\n')) {
      if (function != nullptr && line.ends_with(" bytes spill loads")) {
        function->local_bytes = number_before(line, " bytes stack frame");
      } else if (!line.starts_with("ptxas info") && !line.starts_with("info ")) {
        report.warnings += concat(report.warnings.empty() ? "" : "\n", line);
      } else if (const size_t at = line.find(kHeading); at != std::string_view::npos) {
        const std::string_view name = trim(line.substr(at + kHeading.size()));
        function = &report.functions[std::string(name.starts_with('\'') ? split(name, '\'').at(0) : name)];
      } else if (function != nullptr && line.find(": used ") != std::string_view::npos) {
        function->registers = number_before(line, " register");
        function->local_bytes = number_before(line, " stack");
        // For sm_90 alone, it counts what the driver reserves in each block.
        const size_t shared = number_before(line, " bytes smem");
        function->static_shared_bytes = shared - std::min<size_t>(shared, number_ == 90 ? 1024 : 0);
      } else if (function != nullptr && line.find(": Used ") != std::string_view::npos) {
        function->registers = number_before(line, " register");
        function->static_shared_bytes = number_before(line, " bytes smem");
        // With the frames of the functions that it calls.
        function->local_bytes =
            std::max(function->local_bytes, number_before(line, " bytes cumulative stack"));
      }
    }
    return report;
  }

 private:
  const std::string name_;
  const int number_;
  const std::unique_ptr<backend::Compiler> compiler_;
};

}  // namespace

std::unique_ptr<backend::Architecture> open_architecture(std::string_view name) {
  return std::make_unique<Architecture>(name);
}

}  // namespace cupola::cuda
