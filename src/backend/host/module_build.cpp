#include <sys/utsname.h>

#include <algorithm>

#include "backend/host/assembly.h"
#include "backend/host/builds.h"
#include "backend/host/coverage.h"
#include "backend/host/entry_table.h"
#include "backend/host/flags.h"
#include "backend/host/hook_calls.h"
#include "backend/host/instrumentation.h"
#include "backend/host/limits.h"
#include "backend/host/refusals.h"
#include "backend/host/translate.h"
#include "backend/host/unused_math.h"
#include "base/error.h"
#include "params/cpp_names.h"

namespace cupola::host {
namespace {

constexpr const char* kWithPtx = "-DCUPOLA_INLINE_PTX";

class ModuleBuild {
 public:
  ModuleBuild(const backend::CompileRequest& request, Toolchain& toolchain)
      : request_(request),
        toolchain_(toolchain),
        is_whole_file_(request.pass != backend::Pass::device_code),
        own_flags_(code_flags()),
        users_flags_(translate_flags(request.flags)) {
    users_flags_.push_back(concat("-std=c++", request.standard));
    if (!is_whole_file_) {
      own_flags_.insert(own_flags_.end(), {"-fno-exceptions", "-fno-rtti"});
    } else if (!toolchain.is_clang() && !request.is_unit) {
      own_flags_.emplace_back("-fwhole-program");  // which spares it optimizing the host code
    }
  }

  backend::Binary run() {
    const Arguments source = toolchain_.source_arguments(instantiation_requests(request_.instantiations));
    Arguments macros = request_.checked ? Arguments{"-DCUPOLA_CHECKED"} : Arguments();
    if (request_.is_unit) macros.emplace_back("-DCUPOLA_UNIT");
    // Few sources need PTX's functions, so they are read only on a second try. Beside a whole file's headers
    // they cost less than that try would.
    if (is_whole_file_) macros.emplace_back(kWithPtx);
    std::string preprocessed = preprocess(macros, source);
    const auto preprocess_again_with = [&](const char* macro) {
      toolchain_.log().clear();
      macros.emplace_back(macro);
      preprocessed = preprocess(macros, source);
    };
    const bool needs_lockstep = request_.in_lockstep || (!request_.generated && uses_volatile(preprocessed));
    if (needs_lockstep) preprocess_again_with("-DCUPOLA_LOCKSTEP");
    if (request_.checked) {
      hook_flags_ = checking_flags(toolchain_.is_clang(), needs_lockstep);
    } else if (needs_lockstep) {
      hook_flags_ = lockstep_flags(toolchain_.is_clang());
    }
    if (!is_whole_file_) cut_unused_math(preprocessed);
    translate(preprocessed);
    if (code_.runs_ptx && !is_whole_file_) {
      preprocess_again_with(kWithPtx);
      translate(preprocessed);
    }
    for (std::string& flag : flags_for_cub(preprocessed, toolchain_)) own_flags_.push_back(std::move(flag));
    std::string assembly = compile();
    add_variable_instances(assembly);

    Refusals refusals = find_refusals(
        assembly, request_.is_unit, [&] { return compile_with_lines(); },
        [&](std::string_view file) { return toolchain_.is_supplied(file); });
    for (backend::Symbol& kernel : refusals.kernels) kernel.refusal = toolchain_.clean(kernel.refusal);
    if (!hook_flags_.empty()) {
      assembly = without_hooks_for_dimensions(assembly);
      assembly = request_.checked ? with_gaps_around_shared_arrays(assembly)
                                  : without_steps_after_barriers(assembly);
    }
    std::string image = with_entry_table(assembly, refusals.runtime_calls);
    if (!request_.is_unit) {
      image = link_module(toolchain_, {toolchain_.add_file("linked.s", as_unit(image, 0, 1))},
                          {request_.checked, is_whole_file_, !request_.kept.coverage_stem.empty()});
    }
    return {.image = std::move(image),
            .log = std::string(trim(toolchain_.log())),
            .kernels = std::move(refusals.kernels),
            .sources =
                request_.checked ? users_sources(preprocessed, toolchain_) : std::vector<backend::Source>(),
            .in_lockstep = needs_lockstep};
  }

 private:
  bool is_unoptimized() const {
    return std::ranges::count(users_flags_, "-O0") > 0 || !request_.kept.coverage_stem.empty();
  }

  std::string preprocess(const Arguments& macros, const Arguments& source) {
    // g++ carries on past its limit on nested includes, and so for ever if a header includes itself twice.
    Arguments arguments = {
        "-E",       "-Wfatal-errors",         "-U_FORTIFY_SOURCE", architecture_macro(request_.flags),
        "-include", "cupola/host/prelude.cuh"};
    if (request_.generated) arguments.emplace_back("-DCUPOLA_PROBE_NO_MEMBERS");
    if (is_whole_file_) arguments.emplace_back("-DCUPOLA_WHOLE_FILE");
    return toolchain_.with_lasting_names(
        toolchain_.run("preprocessed.ii", {own_flags_, users_flags_, arguments, macros, source}));
  }

  void translate(std::string_view preprocessed) {
    // The compiler assumes that the instrumentation's calls change nothing, so an inlined loop would miss a
    // wait.
    code_ =
        translate_device_code(preprocessed, {.may_inline_kernels = hook_flags_.empty() && !is_unoptimized(),
                                             .lists_shared_arrays = request_.checked});
  }

  // The user's flags may turn optimization off, and so come after those for the hooks.
  std::string compile() {
    Arguments flags = own_flags_;
    for (const Arguments* more : {&hook_flags_, &users_flags_})
      flags.insert(flags.end(), more->begin(), more->end());
    const std::string& stem = request_.kept.coverage_stem;
    if (!stem.empty()) std::ranges::move(coverage_flags(stem, toolchain_), std::back_inserter(flags));
    const std::string path = toolchain_.add_file("module.ii", code_.text);
    const std::string assembly = request_.checked ? compile_for_checking(toolchain_, flags, path)
                                                  : toolchain_.run("module.s", {flags, {"-S", path}});
    return stem.empty() ? assembly : place_coverage(assembly, stem, toolchain_);
  }

  std::string compile_with_lines() {
    return toolchain_.run(
        "module.s",
        {own_flags_, users_flags_, {"-O0", "-g1", "-w", "-S", toolchain_.add_file("module.ii", code_.text)}});
  }

  // Which instances of a variable template there are shows only once the source is compiled.
  void add_variable_instances(std::string& assembly) {
    const size_t size_before = code_.text.size();
    size_t count = 0;
    for (const std::string& name : code_.variable_templates) {
      for (const std::string_view label : labels_with(assembly, concat(name.size(), name, 'I'))) {
        const std::string instance = demangle(std::string(label)).value_or("");
        const bool has_unnamed_argument = instance.find('{') != std::string::npos;  // such as {lambda(int)#1}
        if (!has_unnamed_argument && without_scope(without_template_arguments(instance)) == name)
          code_.text += variable_request(count++, instance);
      }
    }
    if (count == 0) return;
    const std::string log_before = toolchain_.log();
    // An argument may be a type that the source cannot name.
    if (!quietly([&] { assembly = compile(); })) code_.text.resize(size_before);
    toolchain_.log() = log_before;
  }

  const backend::CompileRequest& request_;
  Toolchain& toolchain_;
  const bool is_whole_file_;
  Arguments own_flags_;
  Arguments users_flags_;
  Arguments hook_flags_;
  DeviceCode code_;
};

}  // namespace

std::vector<std::string> code_targets() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return {"host_x86_64_v3", "host_x86_64"};
#endif
  utsname system{};
  uname(&system);
  return {concat("host_", system.machine)};
}

Arguments code_flags() {
  Arguments flags = {"-O3", "-fPIC", "-fvisibility=hidden", "-fno-threadsafe-statics", "-fno-math-errno",
                     "-fno-trapping-math", "-fsigned-char",
                     // assembly.cpp reads the output.
                     "-ffunction-sections", "-fdata-sections", "-fno-verbose-asm",
                     // A large frame must not step over the guard below its stack.
                     "-fstack-clash-protection",
                     // Kernels cast pointers freely, and NVRTC fuses multiplies and adds.
                     "-fno-strict-aliasing", "-ffp-contract=fast", "-Wno-attributes", "-Wno-psabi",
                     concat("-Wframe-larger-than=", kMaxLocalBytes)};
  // A named level, not "native", so that machines can share a cache.
  if (code_targets()[0] == "host_x86_64_v3") flags.emplace_back("-march=x86-64-v3");
  return flags;
}

Arguments flags_for_cub(std::string_view preprocessed, Toolchain& toolchain) {
  if (preprocessed.find("/cub/") == std::string_view::npos || toolchain.is_clang()) return {};
  return {"-fpermissive"};
}

backend::Binary build_module(const backend::CompileRequest& request, Toolchain& toolchain) {
  return ModuleBuild(request, toolchain).run();
}

}  // namespace cupola::host
