#pragma once

#include <ostream>
#include <vector>

#include "cli/report.h"

namespace cupola::cli {

Report info();
void print_info(const Report& report, std::ostream& out);

struct CompileRequest {
  std::vector<std::string> flags;
  std::vector<std::string> instantiations;
  std::vector<std::string> types;  // "T=f16"
  std::vector<std::string> links;
};

struct CheckRequest {
  std::string path;
  std::string architecture;  // empty for the default
  bool on_host = false;
  CompileRequest compile;
};
std::string default_architecture();
Report describe_bundle(const std::string& path, cupola_binary bundle);
Report check(const CheckRequest& request);
void print_check(const Report& report, std::ostream& out, std::ostream& messages);

struct BuildRequest {
  std::string path;
  std::vector<std::string> architectures;
  bool for_host = false;
  std::string output;
  std::string depfile;
  CompileRequest compile;
};
// Its report is that of `check` for the bundle.
Report build(const BuildRequest& request);

struct RunRequest {
  std::vector<std::string> paths;
  std::vector<std::string> host_flags;
  std::vector<std::string> arguments;
  CompileRequest compile;
  bool skips_checks = false;
  bool as_json = false;
};
// Returns the program's exit code. As the process exits, a finding turns a code of 0 into 1.
int run(const RunRequest& request);

Report show_cache();
Report clear_cache();
void print_cache(const Report& report, std::ostream& out);

}  // namespace cupola::cli
