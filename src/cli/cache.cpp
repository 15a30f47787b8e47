#include "cli/commands.h"

namespace cupola::cli {

Report show_cache() {
  const auto cache = ask<cupola_cache_info>(cupola_cache_get_info);
  const auto or_null = [](const char* text) { return *text != '\0' ? Report(text) : Report(); };
  return {{"path", or_null(cache.path)},
          {"problem", or_null(cache.problem)},
          {"entries", cache.entry_count},
          {"size", cache.size},
          {"limit", cache.limit}};
}

Report clear_cache() {
  const Report before = show_cache();
  require(cupola_cache_clear());
  Report report = show_cache();
  report["removed"] = {{"entries", before["entries"]}, {"size", before["size"]}};
  return report;
}

void print_cache(const Report& report, std::ostream& out) {
  const auto contents = [](const Report& part) {
    return text_of(part["entries"]) + (part["entries"] == 1 ? " entry, " : " entries, ") +
           size_text(part["size"]);
  };
  if (!report["path"].is_null()) out << text_of(report["path"]) << '\n';
  if (report.contains("removed")) {
    out << "removed " << contents(report["removed"]) << '\n';
  } else {
    out << contents(report) << " of at most " << size_text(report["limit"]) << '\n';
  }
  if (!report["problem"].is_null()) out << "not in use: " << text_of(report["problem"]) << '\n';
}

}  // namespace cupola::cli
