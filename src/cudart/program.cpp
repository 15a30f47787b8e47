#include "cudart/program.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/thread_pool.h"
#include "compile/compile.h"
#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

using backend::Pass;

Pass host_pass_of(const std::string& path) {
  const std::string name = file_name_of(path);
  const std::string ending = name.substr(std::min(name.rfind('.'), name.size()));
  if (ending == ".cu") return Pass::program_cuda;
  if (ending == ".c") return Pass::program_c;
  if (ending == ".cpp" || ending == ".cc" || ending == ".cxx") return Pass::program_cpp;
  fail(CUPOLA_ERROR_INVALID_VALUE, quote(path),
       " is not a source of a program, whose name ends in .cu, .cpp, .cc, .cxx or .c");
}

// The names of CUDA's that a compiler's or a linker's errors say are missing.
std::set<std::string_view> missing_names(std::string_view log) {
  std::set<std::string_view> names;
  for (const std::string_view line : split(log, '\n')) {
    const auto says = [&](std::string_view words) { return line.find(words) != std::string_view::npos; };
    if (!std::ranges::any_of(std::array{"not declared", "undeclared", "not name a type", "unknown type name",
                                        "undefined reference", "not been declared", "implicit declaration"},
                             says))
      continue;
    const std::string_view rest = line.substr(std::min(line.find_first_of("'`"), line.size() - 1) + 1);
    const std::string_view name = rest.substr(0, rest.find('\''));
    if (name.starts_with("cu") && is_identifier(name) &&
        std::ranges::any_of(name, [](char c) { return c >= 'A' && c <= 'Z'; }))
      names.insert(name);
  }
  return names;
}

class ProgramBuild {
 public:
  ProgramBuild(const ProgramRequest& request, const cupola_compile_options& options, Device& device)
      : compiler_(device.backend().compiler()) {
    if (options.link_count != 0)
      fail(CUPOLA_ERROR_UNSUPPORTED,
           "a program's files cannot share device code, so its options can have no links");
    built_.files.resize(request.paths.size());
    for (size_t i = 0; i < request.paths.size(); ++i) {
      const Pass pass = host_pass_of(request.paths[i]);
      backend::CompileRequest file = job_from_file(request.paths[i], options, device.info()).request;
      if (pass == Pass::program_cuda) {
        file.pass = Pass::program_device_code;
        jobs_.push_back({file, &built_.files[i].module});
        jobs_.back().request.checked = request.on_finding != nullptr;
      }
      file.pass = pass;
      file.host_flags = request.host_flags;
      jobs_.push_back({std::move(file), &built_.files[i].object});
    }
    link_ = {.source = {"program", forwarding_source()},
             .pass = Pass::program_link,
             .host_flags = request.host_flags};
  }

  BuiltProgram run() {
    run_side_by_side(jobs_.size(), [&](size_t index) { run(jobs_[index]); });
    std::set<std::string> logs;  // both passes of a file may warn of the same thing
    for (const Job& job : jobs_) {
      if (!job.log.empty() && logs.insert(job.log).second) tell_user(job.log);
    }
    for (const BuiltProgram::File& file : built_.files) link_.objects.push_back(file.object->image);
    built_.linked = compile(compiler_, std::move(link_)).binary;
    return std::move(built_);
  }

 private:
  struct Job {
    backend::CompileRequest request;
    std::shared_ptr<const backend::Binary>* result;
    std::string log;
  };

  void run(Job& job) {
    const Compiled compiled = compile(compiler_, std::move(job.request));
    *job.result = compiled.binary;
    if (!compiled.from_cache) job.log = compiled.binary->log;
  }

  backend::Compiler& compiler_;
  std::vector<Job> jobs_;
  backend::CompileRequest link_;
  BuiltProgram built_;
};

BuiltProgram build(const ProgramRequest& request, const cupola_compile_options& options) {
  try {
    return ProgramBuild(request, options, Context::create("host")->device()).run();
  } catch (const Error& error) {
    const std::set<std::string_view> missing = missing_names(error.what());
    if (error.status() != CUPOLA_ERROR_COMPILE || missing.empty()) throw;
    fail(error.status(), error.what(),
         "\nThe program uses what Cupola's runtime API does not have: ", join(missing));
  }
}

// A program may keep its arguments until the process ends.
struct Arguments {
  std::vector<std::string> texts;
  std::vector<char*> pointers;
};

}  // namespace

int run_program(const ProgramRequest& request, const cupola_compile_options& options) {
  if (request.paths.empty()) fail(CUPOLA_ERROR_INVALID_VALUE, "a program needs at least one file");
  const auto image = std::make_shared<const ProgramImage>(build(request, options));
  Runtime::start(image, request.on_finding);
  // Kernels may still be running, and printing, when the program ends. This comes after its own handlers.
  if (std::atexit(finish_device) != 0)
    fail(CUPOLA_ERROR_OUT_OF_MEMORY, "cannot register a handler for the program's exit");

  auto& [texts, pointers] = per_process<Arguments>();
  texts = {request.paths[0].substr(0, request.paths[0].rfind('.'))};
  texts.insert(texts.end(), request.arguments.begin(), request.arguments.end());
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  // An exception that leaves `main` ends the process, as it would in an executable.
  return [&]() noexcept { return image->run(static_cast<int>(texts.size()), pointers.data()); }();
}

}  // namespace cupola::cudart
