#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "cli/commands.h"

namespace cupola::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

class Command {
 public:
  Command() {
    app_.set_version_flag("--version", std::string("cupola ") + cupola_version());
    app_.footer("Exit codes: 0 for success, 1 for a failure, 2 for a wrong command line.");
    app_.require_subcommand(0, 1);
    for (CLI::App* each : {&app_, info_, check_, build_, run_, cache_, clear_})
      each->add_flag("--json", as_json_, "Print JSON to standard output, failures too");

    check_->add_option("file", request_.path, "A CUDA source, or a bundle that ends in .cupola")->required();
    CLI::Option* architecture = check_->add_option(
        "--arch", request_.architecture, "Such as sm_90; default: the first GPU's, or with no GPU sm_80");
    check_->add_flag("--host", request_.on_host, "Compile for the CPU instead")->excludes(architecture);
    for (CLI::App* each : {check_, build_, run_}) {
      add_list(each, "-D", definitions_, "NAME[=VALUE]", "Define a macro");
      add_list(each, "-I", include_paths_, "FOLDER", "Look for headers there");
      add_list(each, "--flag", compile_.flags, "FLAG", "Another of NVRTC's flags, such as --flag=-std=c++20");
    }
    for (CLI::App* each : {check_, build_}) {
      add_list(each, "--link", compile_.links, "FILE", "Another source of the same module");
      add_list(each, "--instantiate", compile_.instantiations, "KERNEL",
               "Instantiate a template, such as 'scale<float>'");
      add_list(each, "--type", compile_.types, "NAME=TYPE", "Bind a type variable, such as T=f16")
          ->check([](const std::string& text) {
            return text.find('=') == std::string::npos ? "must be NAME=TYPE" : "";
          });
    }

    build_->add_option("file", bundle_.path, "A CUDA source")->required();
    add_list(build_, "--arch", bundle_.architectures, "ARCH",
             "A GPU to compile for; default: as for check, unless there is --host");
    build_->add_flag("--host", bundle_.for_host, "Add code for this kind of CPU");
    build_->add_option("-o,--output", bundle_.output, "The bundle to write")->required();
    build_->add_option("--depfile", bundle_.depfile, "Write the files that it read, for Make or Ninja");

    run_->add_option("files", program_.paths, "Its .cu, .cpp and .c files")->required();
    add_list(run_, "--host-flag", program_.host_flags, "FLAG",
             "A flag for the C++ compiler and the link, such as --host-flag=-fopenmp");
    run_->add_flag_callback(
        "-G", [this] { compile_.flags.emplace_back("-G"); }, "Build the kernels for a debugger");
    run_->add_flag("--no-check", program_.skips_checks,
                   "Do not check the kernels for bugs, which is much faster");
    run_->footer(
        "What follows -- goes to the program. Its output and its exit code are the program's, but a bug in a "
        "kernel makes that code 1. With --json, the program's output goes to standard error.");
  }

  int run(int argc, char** argv) {
    // The parser would take the program's arguments for more files.
    if (argc > 1 && argv[1] == run_->get_name()) {
      char** dashes = std::find(argv, argv + argc, std::string_view("--"));
      if (dashes != argv + argc) program_.arguments.assign(dashes + 1, argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kMisused;
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return kMisused;
    }
    for (const std::string& definition : definitions_) compile_.flags.push_back("-D" + definition);
    for (const std::string& path : include_paths_) compile_.flags.push_back("-I" + path);
    request_.compile = bundle_.compile = program_.compile = compile_;
    program_.as_json = as_json_;
    try {
      if (run_->parsed()) return cli::run(program_);
      const Report report = gather();
      if (as_json_) {
        std::cout << json_of(report);
      } else {
        print_text(report);
      }
      return 0;
    } catch (const Failure& failure) {
      if (as_json_) {
        std::cout << json_of(report_of(failure));
      } else {
        std::cerr << "cupola: " << failure.what() << '\n';
      }
      return kFailed;
    }
  }

 private:
  // Each use takes one value, whole.
  static CLI::Option* add_list(CLI::App* command, const char* name, std::vector<std::string>& values,
                               const char* form, const char* help) {
    return command->add_option(name, values, help)->type_name(form)->allow_extra_args(false);
  }

  Report gather() {
    if (info_->parsed()) return info();
    if (cache_->parsed()) return clear_->parsed() ? clear_cache() : show_cache();
    return build_->parsed() ? build(bundle_) : check(request_);
  }

  void print_text(const Report& report) const {
    if (info_->parsed()) return print_info(report, std::cout);
    if (cache_->parsed()) return print_cache(report, std::cout);
    print_check(report, std::cout, std::cerr);
  }

  CLI::App app_{"Cupola runs CUDA kernels from any language, on a GPU or the CPU.", "cupola"};
  CLI::App* info_ =
      app_.add_subcommand("info", "Show the devices, their types, and the driver and compilers");
  CLI::App* check_ =
      app_.add_subcommand("check", "Compile a source, with or without a GPU, and list its kernels");
  CLI::App* build_ =
      app_.add_subcommand("build", "Compile a source into a bundle, which loads with no compiler");
  CLI::App* run_ = app_.add_subcommand("run", "Run a whole CUDA program on the CPU, and check its kernels");
  CLI::App* cache_ = app_.add_subcommand("cache", "Show the kernel cache");
  CLI::App* clear_ = cache_->add_subcommand("clear", "Remove its entries");
  bool as_json_ = false;
  CompileRequest compile_;
  CheckRequest request_;
  BuildRequest bundle_;
  RunRequest program_;
  std::vector<std::string> definitions_;
  std::vector<std::string> include_paths_;
};

}  // namespace
}  // namespace cupola::cli

int main(int argc, char** argv) {
  using namespace cupola::cli;
  try {
    const int code = Command().run(argc, argv);
    if (std::cout.flush()) return code;
    std::cerr << "cupola: cannot write to standard output\n";
  } catch (const std::exception& error) {
    std::cerr << "cupola: " << error.what() << '\n';
  }
  return kFailed;
}
