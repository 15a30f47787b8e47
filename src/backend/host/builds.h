// The steps from a request to what its pass asks for.
#pragma once

#include "backend/host/toolchain.h"

namespace cupola::host {

// The kinds of processor whose code this one runs. The first is what `code_flags` compile for.
std::vector<std::string> code_targets();

// Those that are the same for every module.
Arguments code_flags();

// CUB's device code has only ever been read by nvcc and Clang, and breaks rules that g++ alone enforces.
Arguments flags_for_cub(std::string_view preprocessed, Toolchain& toolchain);

// A unit's image is its assembly, and its `kernels` have all that it exports and that cannot run.
backend::Binary build_module(const backend::CompileRequest& request, Toolchain& toolchain);
backend::Binary link_units(const backend::CompileRequest& request, Toolchain& toolchain);

struct LinkOptions {
  bool checked;
  bool has_system_library;
  bool has_coverage;
};
// Gives the shared object of those files of assembly.
std::string link_module(Toolchain& toolchain, const Arguments& files, const LinkOptions& options);

backend::Binary build_host_object(const backend::CompileRequest& request, Toolchain& toolchain);
backend::Binary link_program(const backend::CompileRequest& request, Toolchain& toolchain);

}  // namespace cupola::host
