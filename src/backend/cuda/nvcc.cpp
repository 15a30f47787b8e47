#include "backend/cuda/nvcc.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "backend/cuda/library_search.h"
#include "backend/cuda/symbols.h"
#include "backend/source_tree.h"
#include "base/error.h"
#include "base/process.h"
#include "base/subprocess.h"
#include "params/probe.h"

namespace cupola::cuda {
namespace {

constexpr size_t kMaxNvccOutput = size_t{1} << 30;

// NVRTC's flags that nvcc lacks. None of them changes what a file that nvcc takes means.
constexpr auto kOnlyNvrtcs = std::to_array<std::string_view>({
    "--minimal",
    "--device-int128",
    "--device-float128",
    "--device-as-default-execution-space",
    "--builtin-move-forward",
    "--builtin-initializer-list",
    "--no-source-include",
    "--no-cache",
    "--modify-stack-limit",
    "--warning-as-error",
    "--version-ident",
});

// One argument in a file of arguments for gcc.
std::string escaped(std::string_view argument) {
  std::string line;
  for (const char c : argument) line.append(is_word_character(c) ? "" : "\\").push_back(c);
  return line + '\n';
}

// nvcc runs its tools through a shell. So its command has only fixed names and plain flags, and the user's
// paths go to the preprocessor in a file.
class NvccBuild {
 public:
  NvccBuild(const std::string& nvcc, int architecture, const backend::CompileRequest& request)
      : request_(request),
        tree_(request),
        command_{nvcc,
                 concat("--std=c++", request.standard),
                 "--expt-relaxed-constexpr",
                 "--extended-lambda",
                 "--allow-unsupported-compiler",
                 "--Wno-deprecated-gpu-targets",
                 "--compiler-options=@arguments"} {
    const auto sets_target = [](const std::string& flag) { return flag.starts_with("--gpu-architecture="); };
    if (std::ranges::none_of(request.flags, sets_target))
      command_.push_back(concat("--gpu-architecture=sm_", architecture));
    if (request.is_unit) command_.emplace_back("--relocatable-device-code=true");
    for (const std::string& flag : request.flags) {
      if (flag != backend::kOptimizeAtLink) add_flag(flag);  // such a file is linked as a cubin
    }

    std::string arguments = "-I\n" + escaped(tree_.headers());
    for (const std::string& path : request.include_paths) arguments += "-I\n" + escaped(path);
    arguments +=
        "-idirafter\n" + escaped(tree_.supplied_headers()) + "-include\ncuda_runtime.h\n-include\n" +
        escaped(concat(tree_.add_folder("probe", probe_files().files), '/', probe_files().files[0].name));
    for (const std::string& name : request.pre_includes) arguments += "-include\n" + escaped(name);
    write_file(tree_.place("source/arguments"), arguments);
  }

  backend::Binary run() {
    // A host variable makes the compiler instantiate a template, and leaves nothing in the cubin.
    std::string uses;
    for (size_t i = 0; i < request_.instantiations.size(); ++i) {
      const std::string& name = request_.instantiations[i];
      uses += backend::line_directive("instantiation of " + name) +
              definition(i, backend::address_of_instantiation(name));
    }
    const ProgramResult result = compile(uses, "--cubin");
    if (result.failed)
      fail(CUPOLA_ERROR_COMPILE, request_.source.name, " does not compile:\n", result.output);
    backend::Binary binary{.image = read_output(), .log = result.output};
    if (request_.keeps_ptx && !compile(uses, "--ptx").failed) binary.intermediate = read_output();
    list_symbols(binary);
    describe_symbols(binary);
    return binary;
  }

 private:
  void add_flag(const std::string& flag) {
    if (std::ranges::find(kOnlyNvrtcs, flag.substr(0, flag.find('='))) != kOnlyNvrtcs.end()) return;
    const auto is_plain = [](char c) { return is_word_character(c) || c == '-' || c == '=' || c == ','; };
    if (!std::ranges::all_of(flag, is_plain)) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "the flag ", quote(flag),
           " cannot be given to nvcc, which takes only letters, digits and - _ = , from Cupola");
    }
    command_.push_back(flag);
  }

  static std::string definition(size_t index, std::string_view address) {
    return concat("const void* __cupola_address_", index, " = (const void*)(", address, ");\n");
  }

  void describe_symbols(backend::Binary& binary) {
    const std::vector<Question> questions = questions_about(binary);
    std::vector<std::string> addresses;
    for (const Question& question : questions) addresses.push_back("&cupola_probe<" + question.facts + '>');
    for (const std::string& name : request_.instantiations)
      addresses.push_back(backend::address_of_instantiation(name));
    const std::vector<std::string> names = linkage_names(std::move(addresses));
    for (size_t i = 0; i < questions.size(); ++i) questions[i].symbol->probe = names[i];
    for (size_t i = 0; i < request_.instantiations.size(); ++i)
      note_instantiation(binary, names[questions.size() + i], request_.instantiations[i]);
  }

  // PTX spells out what a device variable points to. An address that the source cannot write, as with a
  // lambda's type, is dropped and gets no name.
  std::vector<std::string> linkage_names(std::vector<std::string> addresses) {
    std::vector<std::string> names(addresses.size());
    const auto label = [](size_t index) { return concat("cupola question ", index, '?'); };
    while (true) {
      std::string text;
      for (size_t i = 0; i < addresses.size(); ++i) {
        if (!addresses[i].empty())
          text += backend::line_directive(label(i)) + "__device__ " + definition(i, addresses[i]);
      }
      if (text.empty()) return names;
      const ProgramResult result = compile(text, "--ptx");
      if (!result.failed) break;
      bool has_dropped = false;
      for (size_t i = 0; i < addresses.size(); ++i) {
        if (addresses[i].empty() || result.output.find(label(i)) == std::string::npos) continue;
        addresses[i].clear();
        has_dropped = true;
      }
      if (!has_dropped) return names;
    }

    const std::string ptx = read_output();
    for (size_t i = 0; i < names.size(); ++i) {
      const std::string start = concat(" __cupola_address_", i, " = ");
      const size_t at = ptx.find(start);
      if (at == std::string::npos) continue;
      std::string_view rest = std::string_view(ptx).substr(at + start.size());
      if (rest.starts_with("generic(")) rest.remove_prefix(rest.find('(') + 1);
      names[i] = rest.substr(0, rest.find_first_of(");"));
    }
    return names;
  }

  ProgramResult compile(const std::string& appendix, std::string_view output_kind) {
    write_file(tree_.place("source/cupola-source.cu"),
               backend::line_directive(request_.source.name) + request_.source.text + "\n\n" + appendix);
    std::vector<std::string> command = command_;
    command.insert(command.end(), {std::string(output_kind), "--output-file=output", "cupola-source.cu"});
    if (output_kind == "--ptx") command.emplace_back("--disable-warnings");
    ProgramResult result =
        run_program(command, tree_.place("source"),
                    {"LC_ALL=C", "TMPDIR=.",
                     "CPATH=", "CPLUS_INCLUDE_PATH=", "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="});
    result.failed |= !is_file(tree_.place("source/output"));
    result.output = trim(replace_all(tree_.clean(result.output), "cupola-source.cu", request_.source.name));
    return result;
  }

  std::string read_output() const {
    const std::string path = tree_.place("source/output");
    std::string bytes = read_file(path, kMaxNvccOutput);
    std::remove(path.c_str());  // so that a later run's failure is seen
    return bytes;
  }

  const backend::CompileRequest& request_;
  backend::SourceTree tree_;
  std::vector<std::string> command_;
};

// Fails with the reason.
std::string version_if_usable(const std::string& path, int newest_major, std::optional<int> architecture) {
  constexpr std::string_view kBefore = "release ";
  const std::string about = run_program({path, "--version"}, "/", {"LC_ALL=C"}).output;
  const size_t at = about.find(kBefore);
  if (at == std::string::npos) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it does not run");
  const std::string version = about.substr(at + kBefore.size(), about.find(',', at) - at - kBefore.size());
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  if (major > newest_major) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it is too new for the driver or the GPU");
  if (architecture &&
      run_program({path, "--list-gpu-code"}, "/", {}).output.find(concat("sm_", *architecture, '\n')) ==
          std::string::npos)
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it does not know sm_", *architecture);
  return version;
}

}  // namespace

std::vector<std::string> search_nvcc(const NvrtcSearch& nvrtc) {
  if (auto chosen = environment("CUPOLA_NVCC")) return {find_program(*chosen).value_or(*chosen)};
  std::vector<std::string> names;
  for (const NvrtcFile& file : nvrtc.found) {
    const std::string root = folder_of(folder_of(file.path));
    // A toolkit keeps its libraries in targets/x86_64-linux/lib.
    names.insert(names.end(), {root + "/bin/nvcc", folder_of(folder_of(root)) + "/bin/nvcc"});
  }
  names.emplace_back("nvcc");
  for (const std::string& root : toolkit_roots()) names.push_back(root + "/bin/nvcc");

  std::vector<std::string> found;
  for (const std::string& name : names) {
    const auto path = find_program(name);
    if (path && std::ranges::find(found, real_path(*path)) == found.end()) found.push_back(real_path(*path));
  }
  return found;
}

backend::Dependency first_usable_nvcc(const std::vector<std::string>& found, int newest_major,
                                      std::optional<int> architecture) {
  std::string rejected;
  for (const std::string& path : found) {
    try {
      if (!find_program("gcc") && !environment("NVCC_CCBIN"))
        fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "it needs gcc on PATH (`apt install g++`)");
      return {path, version_if_usable(path, newest_major, architecture)};
    } catch (const Error& error) {
      rejected += concat("\n  ", path, ": ", error.what());
    }
  }
  fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
       "a GPU needs nvcc for a file with host code. Install the CUDA toolkit, ",
       newest_major < 13 ? "version 12" : "or run `pip install 'cupola[cu13]'`",
       ", or set CUPOLA_NVCC to nvcc.", rejected.empty() ? "" : "\nNot usable:", rejected);
}

backend::Binary compile_with_nvcc(const std::string& nvcc, int architecture,
                                  const backend::CompileRequest& request) {
  return NvccBuild(nvcc, architecture, request).run();
}

}  // namespace cupola::cuda
