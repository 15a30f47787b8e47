#include "compile/include_scan.h"

#include "base/text.h"

namespace cupola {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kWord = "include";

// A search for a delimiter looks no further, which keeps the scan linear.
constexpr size_t kReach = 4096;
constexpr size_t kReachBack = 256;

std::string_view skip_filler(std::string_view rest) {
  while (true) {
    if (!rest.empty() && is_space(rest[0]) && rest[0] != '\n') {
      rest.remove_prefix(1);
    } else if (const size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : kNone; end != kNone) {
      rest.remove_prefix(end + 2);
    } else {
      return rest;
    }
  }
}

// Whether the word that follows `before` may be a directive's name, or the end of __has_include.
bool expects_header(std::string_view before) {
  if (before.ends_with("__has_")) return true;
  const bool sees_all = before.size() < kReachBack;
  const size_t line_break = before.rfind('\n');
  const std::string_view line = trim(before.substr(line_break + 1));
  if (line.empty() || line == "/" || line == ":") return line_break == kNone && !sees_all;
  if (line.ends_with("*/")) return !sees_all || before.find_first_of("#%") != kNone;  // it may span lines
  if (!line.ends_with('#') && !line.ends_with("%:")) return false;
  const std::string_view lead = trim(line.substr(0, line.size() - (line.ends_with('#') ? 1 : 2)));
  return lead.empty() || lead == "/" || lead.ends_with("*/");
}

}  // namespace

IncludeScan scan_includes(std::string_view original) {
  const std::string spliced = replace_all(original, "\\\n", "");
  const std::string_view text = spliced;
  IncludeScan scan;
  for (size_t at = text.find(kWord); at != kNone; at = text.find(kWord, at + 1)) {
    const size_t reach_back = std::min(at, kReachBack);
    const std::string_view before = text.substr(at - reach_back, reach_back);
    if (!expects_header(before)) continue;

    std::string_view rest = text.substr(at + kWord.size(), kReach);
    if (rest.starts_with("_next")) rest.remove_prefix(5);
    rest = skip_filler(rest);
    if (rest.starts_with('(')) {
      rest = skip_filler(rest.substr(1));
    } else if (before.ends_with("__has_") && !rest.empty() && !rest.starts_with("/*")) {
      continue;  // #ifdef __has_include
    }
    const bool quoted = rest.starts_with('"');
    const size_t end =
        quoted || rest.starts_with('<') ? rest.find_first_of(quoted ? "\"\n" : ">\n", 1) : kNone;
    if (end == kNone) {
      scan.has_computed_name = true;
    } else if (end > 1) {
      scan.names.push_back({std::string(rest.substr(1, end - 1)), quoted});
    }
  }
  return scan;
}

}  // namespace cupola
