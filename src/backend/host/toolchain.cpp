#include "backend/host/toolchain.h"

#include <unistd.h>

#include <algorithm>

#include "backend/host/compiler.h"
#include "backend/host/libcudacxx.h"
#include "base/error.h"
#include "base/process.h"
#include "base/subprocess.h"
#include "params/probe.h"

namespace cupola::host {
namespace {

constexpr size_t kMaxCompilerOutput = size_t{1} << 30;

void add(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

}  // namespace

std::string find_compiler() {
  if (const auto chosen = environment("CUPOLA_CXX")) {
    if (auto path = find_program(*chosen)) return *path;
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "CUPOLA_CXX is ", quote(*chosen),
         ", which is not a program; set it to a C++ compiler, such as g++");
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (auto path = find_program(name)) return *path;
  }
  fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
       "running kernels on the host needs a C++ compiler, and PATH has no c++, g++ ",
       "or clang++. Install one (`apt install g++`), or set CUPOLA_CXX");
}

backend::Dependency compiler_dependency() {
  std::string path = find_compiler();
  const ProgramResult result = run_program({path, "--version"}, "/", {"LC_ALL=C"});
  if (result.failed) {
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, quote(path),
         " does not run; set CUPOLA_CXX to a C++ compiler, such as g++");
  }
  return {std::move(path), result.output.substr(0, result.output.find('\n'))};
}

Toolchain::Toolchain(const backend::CompileRequest& request, std::vector<std::string> toolkit)
    : request_(request), toolkit_(std::move(toolkit)), compiler_(find_compiler()), tree_(request) {
  create_folders(tree_.place("source"));
}

bool Toolchain::is_clang() {
  if (!is_clang_) is_clang_ = compiler_dependency().version.find("clang") != std::string::npos;
  return *is_clang_;
}

// The compiler runs beside the source, so that its messages have the user's name for it and quote its lines.
std::string Toolchain::source_name() const {
  const std::string name = file_name_of(request_.source.name);
  return is_word_character(name[0]) ? name : "./" + name;
}

std::string Toolchain::with_lasting_names(std::string preprocessed) const {
  const auto rename = [&](const std::string& from, const std::string& to, std::string_view end) {
    const auto marker = [&](std::string_view name) {
      return concat(" \"", replace_all(replace_all(name, "\\", "\\\\"), "\"", "\\\""), end);
    };
    preprocessed = replace_all(preprocessed, marker(from), marker(to));
  };
  const backend::CompileRequest::Kept& kept = request_.kept;
  if (kept.source.empty()) return preprocessed;
  for (const char* end : {"\"\n", "\" 2\n"}) rename(source_name(), kept.source, end);
  if (!kept.headers.empty()) rename(tree_.headers(), kept.headers, "/");
  if (!request_.folder_of_copies.empty()) rename(request_.folder_of_copies, "", "/");
  return preprocessed;
}

std::string Toolchain::clean(std::string_view text) const {
  return request_.folder_of_copies.empty() ? tree_.clean(text)
                                           : replace_all(tree_.clean(text), request_.folder_of_copies, "");
}

Arguments Toolchain::source_arguments(std::string_view appendix) {
  const std::string name = source_name();
  add_file("source/" + name, concat(request_.source.text, appendix));

  Arguments arguments = {"-I", tree_.headers()};
  for (const std::string& path : request_.include_paths) {
    if (!backend::is_toolkit_folder(path)) add(arguments, {"-I", path});
  }
  add(arguments, library_folders());
  for (const std::string& header : request_.pre_includes) add(arguments, {"-include", header});
  add(arguments, {"-x", request_.pass == backend::Pass::program_c ? "c" : "c++", name});
  return arguments;
}

// Cupola's built-ins come first. Device code alone then has only the supplied headers. Other code has the
// system's and NVIDIA's, and the supplied ones only in place of those that are not installed.
Arguments Toolchain::library_folders() {
  const std::string builtins = tree_.add_folder("builtins", host_device_files().files);
  add_file("builtins/cupola/probe.cuh", probe_files().files[0].text);
  const std::string stand_ins = tree_.add_folder("stand-ins", {});
  if (may_need_libcudacxx(request_)) write_libcudacxx_stand_ins(stand_ins);
  if (request_.pass == backend::Pass::device_code)
    return {"-nostdinc", "-isystem", builtins, "-isystem", tree_.supplied_headers(), "-isystem", stand_ins};

  const std::string runtime = tree_.add_folder("runtime", request_.runtime_headers);
  Arguments arguments = {"-isystem", builtins};
  // A program's calls go to Cupola's runtime API, so it must have that one's declarations.
  if (request_.pass != backend::Pass::whole_file) add(arguments, {"-isystem", runtime});
  add(arguments, link_toolkit());
  add(arguments, {"-idirafter", runtime, "-idirafter", stand_ins, "-idirafter", tree_.supplied_headers()});
  return arguments;
}

// NVIDIA's headers include each other by "name", which looks beside them first. So they are reached through a
// folder of links, which leaves out the names that Cupola has a header of its own for.
Arguments Toolchain::link_toolkit() {
  const auto named = std::ranges::find_if(request_.include_paths, backend::is_toolkit_folder);
  if (named != request_.include_paths.end()) toolkit_ = {*named, *named + "/cccl"};
  const std::string links = tree_.add_folder("toolkit", {});
  create_folders(links);
  for (const std::string& folder : toolkit_) {
    for (const std::string& path : list_folder(folder)) {
      const std::string name = file_name_of(path);
      const bool is_replaced =
          is_file(tree_.place("builtins/" + name)) ||
          (request_.pass != backend::Pass::whole_file && is_file(tree_.place("runtime/" + name)));
      if (!is_replaced && symlink(path.c_str(), concat(links, '/', name).c_str()) != 0 && errno != EEXIST)
        fail_with_errno(errno, "cannot link to " + quote(path));
    }
  }
  Arguments arguments = {"-isystem", links};
  if (!is_clang()) arguments.emplace_back("-fno-canonical-system-headers");  // or g++ may follow the links
  return arguments;
}

std::string Toolchain::add_file(std::string_view name, std::string_view bytes) const {
  const std::string path = tree_.place(name);
  write_file(path, bytes);
  return path;
}

std::string Toolchain::run(std::string_view output_name, std::initializer_list<Arguments> arguments) {
  const std::string output = tree_.place(output_name);
  Arguments command = {compiler_, "-fdiagnostics-color=never"};
  for (const Arguments& some : arguments) add(command, some);
  add(command, {"-o", output});
  unlink(output.c_str());
  // The search paths in the environment would make the output depend on more than the cache's key.
  const ProgramResult result =
      run_program(command, tree_.place("source"),
                  {"LC_ALL=C", "TMPDIR=" + tree_.root(), "CPATH=", "CPLUS_INCLUDE_PATH=", "C_INCLUDE_PATH="});
  log_ += tree_.clean(result.output);
  if (result.failed || !is_file(output)) {
    fail(CUPOLA_ERROR_COMPILE, request_.source.name,
         request_.pass == backend::Pass::module_link ? " does not link:\n" : " does not compile:\n",
         log_.empty() ? quote(compiler_) + " failed, and said nothing" : std::string(trim(log_)));
  }
  return read_file(output, kMaxCompilerOutput);
}

bool Toolchain::is_supplied(std::string_view path) const {
  return path.starts_with(tree_.root()) && !path.starts_with(tree_.headers()) &&
         !path.starts_with(tree_.place("source"));
}

}  // namespace cupola::host
