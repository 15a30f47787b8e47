#pragma once

#include <span>
#include <string>
#include <vector>

namespace cupola {

struct ParsedFlags {
  std::string macros;  // -D and -U, as directives in their order
  std::vector<std::string> include_paths;
  std::vector<std::string> pre_includes;
  int standard = 17;
  std::vector<std::string> others;  // as "--name" or "--name=value"
};

// Takes NVRTC's flags in their short and long forms, with a value attached or in the next word.
ParsedFlags parse_flags(std::span<const std::string_view> words, bool has_links = false);

}  // namespace cupola
