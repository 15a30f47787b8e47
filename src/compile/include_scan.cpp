#include "compile/include_scan.h"

#include "base/text.h"

namespace cupola {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kWord = "include";

// A search for a delimiter looks no further, which keeps the scan linear.
constexpr size_t kReach = 4096;

std::string_view skip_filler(std::string_view rest) {
  while (true) {
    if (rest.starts_with(' ') || rest.starts_with('\t') || rest.starts_with('(')) {
      rest.remove_prefix(1);
    } else if (const size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : kNone; end != kNone) {
      rest.remove_prefix(end + 2);
    } else {
      return rest;
    }
  }
}

// Whether the word that follows `before` is a directive's name, or the end of __has_include.
bool expects_header(std::string_view before) {
  if (before.ends_with("__has_")) return true;
  const std::string_view line = trim(before.substr(before.rfind('\n') + 1));
  if (line.ends_with("*/")) return before.find('#') != kNone;  // the comment may span lines
  const std::string_view lead = trim(line.substr(0, line.size() - 1));
  return line.ends_with('#') && (lead.empty() || lead.ends_with("*/"));
}

}  // namespace

IncludeScan scan_includes(std::string_view original) {
  const std::string spliced = replace_all(original, "\\\n", "");
  const std::string_view text = spliced;
  IncludeScan scan;
  for (size_t at = text.find(kWord); at != kNone; at = text.find(kWord, at + 1)) {
    const size_t reach_back = std::min(at, size_t{256});
    const std::string_view before = text.substr(at - reach_back, reach_back);
    if (!expects_header(before)) continue;

    std::string_view rest = text.substr(at + kWord.size(), kReach);
    if (rest.starts_with("_next")) rest.remove_prefix(5);
    const bool is_only_named =
        before.ends_with("__has_") && !trim(rest).starts_with('(');  // #ifdef __has_include
    rest = skip_filler(rest);
    const bool quoted = rest.starts_with('"');
    if (quoted || rest.starts_with('<')) {
      const size_t end = rest.find_first_of(quoted ? "\"\n" : ">\n", 1);
      if (end != kNone && end > 1) scan.names.push_back({std::string(rest.substr(1, end - 1)), quoted});
    } else if (!is_only_named) {
      scan.has_computed_name = true;
    }
  }
  return scan;
}

}  // namespace cupola
