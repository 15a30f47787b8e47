// nvJitLink, which makes one cubin of several units.
#pragma once

#include "backend/cuda/compiler.h"

namespace cupola::cuda {

using LinkHandle = struct nvJitLink*;

// Cupola's name, nvJitLink's, and its parameters. Each returns an int.
#define CUPOLA_LINKER_ENTRY_POINTS(X)                                           \
  X(version, nvJitLinkVersion, (unsigned*, unsigned*))                          \
  X(create, nvJitLinkCreate, (LinkHandle*, uint32_t, const char**))             \
  X(destroy, nvJitLinkDestroy, (LinkHandle*))                                   \
  X(add, nvJitLinkAddData, (LinkHandle, int, const void*, size_t, const char*)) \
  X(complete, nvJitLinkComplete, (LinkHandle))                                  \
  X(cubin_size, nvJitLinkGetLinkedCubinSize, (LinkHandle, size_t*))             \
  X(cubin, nvJitLinkGetLinkedCubin, (LinkHandle, void*))                        \
  X(errors_size, nvJitLinkGetErrorLogSize, (LinkHandle, size_t*))               \
  X(errors, nvJitLinkGetErrorLog, (LinkHandle, char*))                          \
  X(log_size, nvJitLinkGetInfoLogSize, (LinkHandle, size_t*))                   \
  X(log, nvJitLinkGetInfoLog, (LinkHandle, char*))

#define CUPOLA_LINKER_CONSTANTS(X)        \
  X(kLinkCubin, NVJITLINK_INPUT_CUBIN, 1) \
  X(kLinkIntermediate, NVJITLINK_INPUT_LTOIR, 3)

#define CUPOLA_LINKER_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_LINKER_CONSTANTS(CUPOLA_LINKER_DEFINE_CONSTANT)
#undef CUPOLA_LINKER_DEFINE_CONSTANT

// The target's major version is that of the NVRTC which made the units.
backend::Binary link_units(CompileTarget target, const backend::CompileRequest& request);

backend::Dependency choose_linker(CompileTarget target);

}  // namespace cupola::cuda
