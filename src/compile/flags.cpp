#include "compile/flags.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace cupola {
namespace {

enum class Form : uint8_t {
  plain,
  value,     // -name=value, or -name value
  attached,  // also -Nvalue
  linking,   // it is for a module of several sources
  refused,   // it would give something other than a loadable module, or write files
};

struct Flag {
  std::string_view short_name;
  std::string_view long_name;
  Form form;
};

// Other flags have the same name after one dash or two, and pass through.
constexpr auto kFlags = std::to_array<Flag>({
    {"-D", "--define-macro", Form::attached},
    {"-U", "--undefine-macro", Form::attached},
    {"-I", "--include-path", Form::attached},
    {"-include", "--pre-include", Form::value},
    {"-std", "--std", Form::value},
    {"-arch", "--gpu-architecture", Form::value},
    {"-Xptxas", "--ptxas-options", Form::value},
    {"-maxrregcount", "--maxrregcount", Form::value},
    {"-dopt", "--dopt", Form::value},
    {"-Ofc", "--Ofast-compile", Form::value},
    {"-jtd", "--jump-table-density", Form::value},
    {"-opt-info", "--optimization-info", Form::value},
    {"-diag-suppress", "--diag-suppress", Form::value},
    {"-brief-diag", "--brief-diagnostics", Form::value},
    {"-G", "--device-debug", Form::plain},
    {"-lineinfo", "--generate-line-info", Form::plain},
    {"-w", "--disable-warnings", Form::plain},
    {"-default-device", "--device-as-default-execution-space", Form::plain},
    {"-err-no", "--display-error-number", Form::plain},
    {"-no-err-no", "--no-display-error-number", Form::plain},
    {"-dc", "--device-c", Form::linking},
    {"-rdc", "--relocatable-device-code", Form::linking},
    {"-ewp", "--extensible-whole-program", Form::refused},
    {"-dlto", "--dlink-time-opt", Form::linking},
    {"-optix-ir", "--optix-ir", Form::refused},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", Form::refused},
});

// nvcc's, which NVRTC would refuse.
constexpr auto kAlwaysOn = std::to_array<std::string_view>(
    {"--expt-relaxed-constexpr", "--extended-lambda", "--expt-extended-lambda"});

class Parser {
 public:
  Parser(std::span<const std::string_view> words, bool has_links) : words_(words), has_links_(has_links) {}

  ParsedFlags run() {
    while (next_ < words_.size()) parse(take());
    // NVRTC's own declarations, which come before the directives, have an assert.
    if (asserts_off_) parsed_.others.emplace_back("--define-macro=NDEBUG");
    return std::move(parsed_);
  }

 private:
  std::string_view take() {
    const std::string_view word = words_[next_++];
    if (trim(word).find_first_of("\r\n") != std::string_view::npos) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "the flag ", quote(word), " must be on one line");
    }
    return trim(word);
  }

  void parse(std::string_view word) {
    if (!word.starts_with('-') || word.size() < 2)
      fail(CUPOLA_ERROR_INVALID_VALUE, quote(word), " is not a compiler flag");
    const std::string_view name = word.substr(0, word.find_first_of("= "));
    for (const Flag& flag : kFlags) {
      if (name == flag.short_name || name == flag.long_name || name == flag.long_name.substr(1)) {
        return accept(flag, trim(word.substr(std::min(name.size() + 1, word.size()))));
      }
      if (flag.form == Form::attached && word.starts_with(flag.short_name))
        return accept(flag, word.substr(2));
    }
    // nvcc's -O is for host code; device code is always optimized.
    if (word.size() == 3 && word[1] == 'O' && is_digit(word[2])) return;
    std::string flag = concat(word.starts_with("--") ? "" : "-", word);
    if (std::ranges::find(kAlwaysOn, flag) == kAlwaysOn.end()) parsed_.others.push_back(std::move(flag));
  }

  void accept(const Flag& flag, std::string_view value) {
    if (flag.form == Form::refused || flag.form == Form::linking) {
      if (value == "false") return;
      if (flag.form == Form::refused || !has_links_) {
        fail(CUPOLA_ERROR_UNSUPPORTED, "the flag ", flag.long_name,
             " gives no module that can be loaded by itself",
             flag.form == Form::linking ? "; name the sources to link it with" : "");
      }
      if (flag.short_name == "-dlto") parsed_.others.emplace_back(flag.long_name);
      return;
    }
    if (flag.form != Form::plain && value.empty()) {
      if (next_ == words_.size())
        fail(CUPOLA_ERROR_INVALID_VALUE, "the flag ", flag.short_name, " needs a value");
      value = take();
    }
    if (flag.short_name == "-D" || flag.short_name == "-U") return set_macro(value, flag.short_name == "-D");
    if (flag.short_name == "-std") return set_standard(value);
    if (flag.short_name == "-I") return parsed_.include_paths.push_back(std::string(value));
    if (flag.short_name == "-include") return parsed_.pre_includes.push_back(std::string(value));
    if (flag.short_name == "-arch") return set_target(value);
    parsed_.others.push_back(concat(flag.long_name, value.empty() ? "" : "=", value));
  }

  void set_macro(std::string_view text, bool define) {
    const std::string_view name = text.substr(0, define ? text.find_first_of("=(") : text.size());
    const size_t equals = text.find('=');
    const std::string definition =
        concat(text.substr(0, equals), ' ', equals == std::string_view::npos ? "1" : text.substr(equals + 1));
    if (!is_identifier(name) || text.ends_with('\\') || trim(definition).ends_with('\\')) {
      fail(CUPOLA_ERROR_INVALID_VALUE, quote(text), " is not a macro's name, or NAME=value on one line");
    }
    if (name == "NDEBUG") asserts_off_ = define;
    parsed_.macros += concat("#undef ", name, '\n');
    if (define) parsed_.macros += concat("#define ", definition, '\n');
  }

  void set_standard(std::string_view name) {
    for (const int year : {11, 14, 17, 20}) {
      if (name != concat("c++", year)) continue;
      parsed_.standard = std::max(year, 14);  // Cupola's own declarations need C++14, which takes C++11 code
      return;
    }
    fail(CUPOLA_ERROR_INVALID_VALUE, "-std must be c++11, c++14, c++17 or c++20, not ", quote(name));
  }

  // A module is always a cubin, so a virtual target means the real one of that number.
  void set_target(std::string_view name) {
    if (name != "native")
      parsed_.others.push_back("--gpu-architecture=" + replace_all(name, "compute_", "sm_"));
  }

  std::span<const std::string_view> words_;
  bool has_links_;
  size_t next_ = 0;
  ParsedFlags parsed_;
  bool asserts_off_ = false;
};

}  // namespace

ParsedFlags parse_flags(std::span<const std::string_view> words, bool has_links) {
  return Parser(words, has_links).run();
}

}  // namespace cupola
