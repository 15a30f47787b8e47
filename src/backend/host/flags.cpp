#include "backend/host/flags.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "backend/host/limits.h"
#include "base/error.h"

namespace cupola::host {
namespace {

struct Translation {
  std::string_view nvrtc;
  std::string_view host;
};

constexpr auto kTranslations = std::to_array<Translation>({
    {"--fmad=false", "-ffp-contract=off"},
    {"--device-debug", "-O0 -g2"},
    {"--generate-line-info", "-g1"},
    {"--disable-warnings", "-w"},
    {"--define-macro=NDEBUG", "-DNDEBUG"},
});

// These tune a GPU's code or NVRTC's messages, or allow less accuracy than the host gives anyway.
constexpr auto kWithoutEffect = std::to_array<std::string_view>({
    "--gpu-architecture",  // but for __CUDA_ARCH__
    "--fmad",
    "--ftz",
    "--prec-div",
    "--prec-sqrt",
    "--use_fast_math",
    "--maxrregcount",
    "--ptxas-options",
    "--dlink-time-opt",
    "--dopt",
    "--Ofast-compile",
    "--extra-device-vectorization",
    "--restrict",
    "--minimal",
    "--split-compile",
    "--jump-table-density",
    "--device-stack-protector",
    "--device-int128",
    "--device-float128",
    "--device-as-default-execution-space",
    "--builtin-move-forward",
    "--builtin-initializer-list",
    "--no-source-include",
    "--diag-suppress",
    "--diag-warn",
    "--diag-error",
    "--warning-as-error",
    "--display-error-number",
    "--no-display-error-number",
    "--brief-diagnostics",
    "--optimization-info",
    "--version-ident",
    "--frandom-seed",
    "--no-cache",
    "--modify-stack-limit",
});

}  // namespace

std::vector<std::string> translate_flags(std::span<const std::string> nvrtc_flags) {
  std::vector<std::string> flags;
  for (const std::string& flag : nvrtc_flags) {
    const auto* translation = std::ranges::find(kTranslations, flag, &Translation::nvrtc);
    if (translation != kTranslations.end()) {
      for (const std::string_view word : split(translation->host, ' ')) flags.emplace_back(word);
    } else if (std::ranges::find(kWithoutEffect, flag.substr(0, flag.find('='))) == kWithoutEffect.end()) {
      fail(CUPOLA_ERROR_INVALID_VALUE, quote(flag),
           " is not one of NVRTC's flags that the host back end knows");
    }
  }
  return flags;
}

std::string architecture_macro(std::span<const std::string> nvrtc_flags) {
  constexpr std::string_view kPrefix = "--gpu-architecture=sm_";
  int architecture = kComputeCapability;
  for (const std::string& flag : nvrtc_flags) {
    if (flag.starts_with(kPrefix))
      std::from_chars(flag.data() + kPrefix.size(), flag.data() + flag.size(), architecture);
  }
  return concat("-DCUPOLA_ARCHITECTURE=", architecture, '0');
}

}  // namespace cupola::host
