#include "compile/attempts.h"

#include <algorithm>

#include "base/error.h"
#include "compile/source_text.h"

namespace cupola {
namespace {

using backend::Binary;
using backend::CompileRequest;

// The compiler gets the files as `inputs` has them, in a copy of their folders.
Binary compile_copies(backend::Compiler& compiler, CompileRequest request, const Inputs& inputs) {
  const ScratchFolder scratch;
  for (const auto& [path, text] : inputs.files) write_file(scratch.path() + path, text);
  std::vector<std::string> paths;
  for (const std::string& path : request.include_paths) {
    create_folders(scratch.path() + path);
    paths.insert(paths.end(), {scratch.path() + path, path});
  }
  request.include_paths = std::move(paths);
  request.folder_of_copies = scratch.path();
  for (std::string& name : request.pre_includes) {
    if (name.starts_with('/'))
      name = concat(scratch.path(), real_path(folder_of(name)), '/', file_name_of(name));
  }

  try {
    Binary binary = compiler.compile(request);
    binary.log = replace_all(binary.log, scratch.path(), "");
    for (backend::Symbol& kernel : binary.kernels)
      kernel.refusal = replace_all(kernel.refusal, scratch.path(), "");
    return binary;
  } catch (const Error& error) {
    fail(error.status(), replace_all(error.what(), scratch.path(), ""));
  }
}

// Where the text has a launch, a call of the runtime API or `main`, as a phrase.
std::optional<std::string> sign_of_host_code(std::string_view name, std::string_view text) {
  const std::string code = without_comments_and_strings(text);
  for (size_t at = 0; at < code.size();) {
    const std::string_view rest = std::string_view(code).substr(at);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
    const bool is_runtime_call =
        word.size() > 4 && word.starts_with("cuda") && word[4] >= 'A' && word[4] <= 'Z';
    if (rest.starts_with("<<<") ||
        ((is_runtime_call || word == "main") && rest.substr(word.size()).starts_with('('))) {
      return concat(word.empty() ? "<<<...>>>" : word, " at ", name, ':',
                    1 + std::ranges::count(std::string_view(code).substr(0, at), '\n'));
    }
    at += std::max<size_t>(word.size(), 1);
  }
  return std::nullopt;
}

std::optional<std::string> sign_of_host_code(const CompileRequest& request, const Inputs& inputs) {
  auto sign = sign_of_host_code(request.source.name, request.source.text);
  for (const auto& [name, text] : request.headers) sign = sign ? sign : sign_of_host_code(name, text);
  for (const auto& [name, text] : inputs.files) sign = sign ? sign : sign_of_host_code(name, text);
  return sign;
}

// In the words of NVRTC, g++, clang and cupola/std/from_libcxx.h.
bool lacks_a_header(std::string_view log) {
  return std::ranges::any_of(std::array{"open source file", "No such file or directory", "file not found",
                                        "needs the system's standard library"},
                             [&](const char* words) { return log.find(words) != std::string_view::npos; });
}

}  // namespace

Binary compile_as_needed(backend::Compiler& compiler, CompileRequest request, const Inputs& inputs) {
  const auto attempt = [&](const CompileRequest& how) {
    return inputs.differ_from_disk ? compile_copies(compiler, how, inputs) : compiler.compile(how);
  };
  if (request.pass != backend::Pass::device_code) return attempt(request);

  // Those names are not there from the start, since many sources define them for NVRTC, in ways of their own.
  CompileRequest with_names = request;
  with_names.pre_includes.insert(with_names.pre_includes.begin(), "cupola/implicit_names.h");
  std::string message;
  for (const CompileRequest* how : {&request, &with_names}) {
    try {
      return attempt(*how);
    } catch (const Error& error) {
      if (error.status() != CUPOLA_ERROR_COMPILE) throw;
      // The longer one also has errors that only come of how the source was read.
      if (const std::string_view own = error.what(); message.empty() || own.size() < message.size())
        message = own;
    }
  }
  if (request.generated) fail(CUPOLA_ERROR_COMPILE, message);
  const auto sign = sign_of_host_code(request, inputs);
  // Host code may have frames of any size, so the whole file's pass would let this one through.
  if (!sign && message.find("frame size") != std::string::npos) fail(CUPOLA_ERROR_COMPILE, message);

  request.pass = backend::Pass::whole_file;
  try {
    return attempt(request);
  } catch (const Error& error) {
    if (error.status() == CUPOLA_ERROR_MISSING_DEPENDENCY) {
      if (sign) fail(error.status(), request.source.name, " has host code (", *sign, "), and ", error.what());
      if (lacks_a_header(message)) message += concat("\nIf that header is for host code: ", error.what());
    } else if (sign || lacks_a_header(message) || error.status() != CUPOLA_ERROR_COMPILE) {
      throw;
    }
    fail(CUPOLA_ERROR_COMPILE, message);
  }
}

}  // namespace cupola
