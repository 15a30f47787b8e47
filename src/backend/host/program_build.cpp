#include "backend/host/builds.h"
#include "backend/host/flags.h"
#include "backend/host/translate.h"
#include "base/text.h"

namespace cupola::host {
namespace {

// nvcc leaves host code unoptimized unless it is asked. These keep the meaning that it then has.
Arguments host_code_flags() {
  return {"-O2",
          "-fPIC",
          "-fno-semantic-interposition",
          "-fno-strict-aliasing",
          "-fwrapv",
          "-ffp-contract=off",
          "-fstack-clash-protection",
          "-pthread",
          "-Wno-attributes",
          "-Wno-psabi"};
}

// A compiler warns of the linker's arguments.
Arguments without_linker_flags(Arguments flags) {
  std::erase_if(flags, [](const std::string& flag) {
    return !flag.starts_with('-') || flag.starts_with("-l") || flag.starts_with("-L") ||
           flag.starts_with("-Wl,");
  });
  return flags;
}

}  // namespace

backend::Binary build_host_object(const backend::CompileRequest& request, Toolchain& toolchain) {
  Arguments flags = host_code_flags();
  if (request.pass != backend::Pass::program_c) flags.push_back(concat("-std=c++", request.standard));
  for (const Arguments& more : {translate_flags(request.flags), without_linker_flags(request.host_flags)})
    flags.insert(flags.end(), more.begin(), more.end());

  Arguments source = toolchain.source_arguments();
  if (request.pass == backend::Pass::program_cuda) {
    const Arguments prelude = {"-E",
                               "-Wfatal-errors",
                               "-DCUPOLA_WHOLE_FILE",
                               "-DCUPOLA_HOST_CODE",
                               architecture_macro(request.flags),
                               "-include",
                               "cupola/host/prelude.cuh"};
    const std::string preprocessed = toolchain.run("preprocessed.ii", {flags, prelude, source});
    source = flags_for_cub(preprocessed, toolchain);
    source.push_back(toolchain.add_file("host.ii", translate_host_code(preprocessed)));
  }
  std::string object = toolchain.run("host.o", {flags, {"-c"}, source});
  return {.image = std::move(object), .log = std::string(trim(toolchain.log()))};
}

backend::Binary link_program(const backend::CompileRequest& request, Toolchain& toolchain) {
  Arguments arguments = {"-shared", "-Wl,-z,defs,--require-defined=main", "-Xlinker",
                         "--version-script=" + toolchain.add_file("exports", "{ global: main; local: *; };")};
  for (size_t i = 0; i < request.objects.size(); ++i)
    arguments.push_back(toolchain.add_file(concat("source/", i + 1, ".o"), request.objects[i]));
  std::string image = toolchain.run(
      "program.so",
      {host_code_flags(), arguments, toolchain.source_arguments(), {"-x", "none"}, request.host_flags});
  return {.image = std::move(image), .log = std::string(trim(toolchain.log()))};
}

}  // namespace cupola::host
