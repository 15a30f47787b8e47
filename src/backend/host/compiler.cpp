#include "backend/host/compiler.h"

#include <algorithm>

#include "backend/host/flags.h"
#include "backend/host/limits.h"
#include "backend/host/translate.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process.h"
#include "base/subprocess.h"
#include "params/probe.h"

namespace cupola::host {
namespace {

using Arguments = std::vector<std::string>;

constexpr size_t kMaxCompilerOutput = size_t{1} << 30;

// Part of the cache key: raise it when translate.cpp or the flags here change what a source compiles to.
constexpr int kTranslationVersion = 4;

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

Arguments code_flags() {
  Arguments flags = {"-O3", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-fno-rtti",
                     "-fno-threadsafe-statics", "-fno-math-errno", "-fno-trapping-math", "-fsigned-char",
                     "-fdiagnostics-color=never",
                     // A large frame must not step over the guard below its stack.
                     "-fstack-clash-protection",
                     // Kernels cast pointers freely, and NVRTC fuses multiplies and adds.
                     "-fno-strict-aliasing", "-ffp-contract=fast", "-U_FORTIFY_SOURCE", "-Wno-attributes",
                     "-Wno-psabi", concat("-Wframe-larger-than=", kMaxLocalBytes)};
#ifdef __x86_64__
  // A named level, not "native", so that machines can share a cache.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    flags.emplace_back("-march=x86-64-v3");
  }
#endif
  return flags;
}

// For lockstep.cuh: a call before each access, and code that is laid out in the order of its source.
Arguments lockstep_flags() {
  if (compiler_dependency().version.find("clang") != std::string::npos) {
    Arguments flags = {"-fsanitize=thread"};
    for (const char* option :
         {"-tsan-distinguish-volatile", "-tsan-instrument-atomics=0", "-tsan-instrument-memintrinsics=0",
          "-tsan-instrument-func-entry-exit=0", "-disable-block-placement", "-jump-threading-threshold=0"})
      flags.insert(flags.end(), {"-mllvm", option});
    return flags;
  }
  // From -O2 on, g++ moves a short branch to the end of its function, whatever else it is told.
  return {"-fsanitize=thread",
          "--param=tsan-distinguish-volatile=1",
          "--param=tsan-instrument-func-entry-exit=0",
          "-Wno-tsan",
          "-O1",
          "-fexpensive-optimizations",
          "-finline-functions",
          "-finline-small-functions",
          "-fno-reorder-blocks",
          "-fno-thread-jumps",
          "-fno-tree-ch"};
}

// One compile, in a folder of its own.
class Build {
 public:
  explicit Build(const backend::CompileRequest& request) : request_(request), command_{find_compiler()} {
    for (const Arguments& flags : {code_flags(), translate_flags(request.flags)}) {
      command_.insert(command_.end(), flags.begin(), flags.end());
    }
    command_.push_back(concat("-std=c++", request.standard));
  }

  backend::Binary run() {
    write_inputs();
    std::string preprocessed = preprocess({});
    const bool in_lockstep = !request_.generated && uses_volatile(preprocessed);
    if (in_lockstep) {
      log_.clear();
      preprocessed = preprocess({"-include", "cupola/host/lockstep.cuh"});
      // Before the user's flags, which may turn optimization off.
      const Arguments flags = lockstep_flags();
      command_.insert(command_.begin() + 1 + std::ssize(code_flags()), flags.begin(), flags.end());
    }
    // The compiler assumes that the instrumentation's calls change nothing, so an inlined loop would miss a
    // wait.
    write_file(place("module.ii"), translate(preprocessed, /*may_inline_kernels=*/!in_lockstep));
    // With -z defs, a function that is declared and never defined is an error here, and not at load.
    std::string image =
        run_compiler("module.so", {place("module.ii"), "-shared", "-pipe", "-nodefaultlibs", "-lm", "-lc",
                                   "-lgcc", "-Wl,-z,defs,--wrap=malloc,--wrap=free"});
    return {.image = std::move(image), .log = std::string(trim(log_))};
  }

 private:
  std::string place(std::string_view name) const { return concat(scratch_.path(), '/', name); }

  // The compiler runs beside the source, so that its messages have the user's name for it and quote its
  // lines.
  std::string source_name() const {
    const std::string name = file_name_of(request_.source.name);
    return is_word_character(name[0]) ? name : "./" + name;
  }

  void write_inputs() const {
    write_file(place("source/" + source_name()),
               request_.source.text + instantiation_requests(request_.instantiations));
    for (const auto& [name, text] : request_.headers) write_file(place("headers/" + name), text);
    const auto supply = [&](std::string_view name, std::string_view text) {
      write_file(place(concat("system/", name)), text);
    };
    for (const auto& [name, text] : request_.supplied_headers) supply(name, text);
    for (const auto& [name, text] : host_device_files().files) supply(name, text);
    supply("cupola/probe.cuh", probe_files().files[0].text);
  }

  std::string preprocess(const Arguments& after_prelude) {
    // g++ carries on past its limit on nested includes, and so for ever if a header includes itself twice.
    Arguments arguments = {"-E",       "-Wfatal-errors", "-nostdinc", "-I", place("headers"),
                           "-isystem", place("system")};
    for (const std::string& path : request_.include_paths) {
      // A toolkit's headers are for NVIDIA's compilers; the host has its own under the same names.
      if (!backend::is_toolkit_folder(path)) arguments.insert(arguments.end(), {"-I", path});
    }
    if (request_.generated) arguments.emplace_back("-DCUPOLA_PROBE_NO_MEMBERS");
    arguments.insert(arguments.end(), {"-include", "cupola/host/prelude.cuh"});
    arguments.insert(arguments.end(), after_prelude.begin(), after_prelude.end());
    for (const std::string& name : request_.pre_includes)
      arguments.insert(arguments.end(), {"-include", name});
    arguments.insert(arguments.end(), {"-x", "c++", source_name()});
    return run_compiler("preprocessed.ii", arguments);
  }

  std::string run_compiler(std::string_view output_name, const Arguments& arguments) {
    const std::string output = place(output_name);
    Arguments command = command_;
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"-o", output});
    // The search paths in the environment would make the output depend on more than the cache's key.
    const ProgramResult result = run_program(
        command, place("source"), {"LC_ALL=C", "TMPDIR=" + scratch_.path(), "CPATH=", "CPLUS_INCLUDE_PATH="});
    log_ += replace_all(replace_all(result.output, place("headers/"), ""), place("system/"), "");
    if (result.failed || !is_file(output)) {
      fail(CUPOLA_ERROR_COMPILE, request_.source.name, " does not compile:\n",
           log_.empty() ? quote(command[0]) + " failed, and said nothing" : std::string(trim(log_)));
    }
    return read_file(output, kMaxCompilerOutput);
  }

  const backend::CompileRequest& request_;
  Arguments command_;
  ScratchFolder scratch_;
  std::string log_;
};

class Compiler final : public backend::Compiler {
 public:
  std::string identity() override {
    const std::string path = real_path(find_compiler());
    const FileStamp stamp = stamp_of(path).value_or(FileStamp{});
    return concat("host ", kTranslationVersion, ' ', host_device_files().digest, ' ', probe_files().digest,
                  ' ', join(code_flags(), " "), '\n', path, ' ', stamp.size, ' ', stamp.modified_ns);
  }

  std::vector<std::string> system_include_paths() override { return {}; }

  backend::Binary compile(const backend::CompileRequest& request) override { return Build(request).run(); }
};

}  // namespace

std::unique_ptr<backend::Compiler> create_compiler() { return std::make_unique<Compiler>(); }

backend::Dependency compiler_dependency() {
  std::string path = find_compiler();
  const ProgramResult result = run_program({path, "--version"}, "/", {"LC_ALL=C"});
  if (result.failed) {
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, quote(path),
         " does not run; set CUPOLA_CXX to a C++ compiler, such as g++");
  }
  return {std::move(path), result.output.substr(0, result.output.find('\n'))};
}

}  // namespace cupola::host
