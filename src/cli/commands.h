#pragma once

#include <ostream>
#include <vector>

#include "cli/report.h"

namespace cupola::cli {

Report info();
void print_info(const Report& report, std::ostream& out);

struct CheckRequest {
  std::string path;
  std::string architecture;  // empty for the default
  bool on_host = false;
  std::vector<std::string> flags;
  std::vector<std::string> instantiations;
  std::vector<std::string> types;  // "T=f16"
};
Report check(const CheckRequest& request);
void print_check(const Report& report, std::ostream& out, std::ostream& messages);

Report show_cache();
Report clear_cache();
void print_cache(const Report& report, std::ostream& out);

}  // namespace cupola::cli
