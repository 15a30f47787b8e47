// CUDA's built-ins, for the system's C++ compiler.
//
// For device code alone, it includes no standard header: <cmath> would make each compile six times slower.
// With CUPOLA_WHOLE_FILE it has the system's library and the runtime API, as nvcc does. With CUPOLA_HOST_CODE
// as well, it is for the host code of a program, where device functions only have to compile.
#pragma once

// clang-format off
#include <cupola/host/qualifiers.cuh>
#include <cupola/host/thread.cuh>

#ifdef CUPOLA_WHOLE_FILE
#include <cupola/host/system_library.cuh>
#else
#include <cupola/host/bare_library.cuh>
#endif

#include <cupola/host/builtins.cuh>
#include <cupola/host/math.cuh>

#ifdef CUPOLA_INLINE_PTX
#include <cupola/host/ptx.cuh>
#endif

#ifdef CUPOLA_WHOLE_FILE
#include <cupola/host/toolkit.cuh>
#endif

#ifdef CUPOLA_HOST_CODE
#include <cupola/host/stubs.cuh>
#else
#include <cupola/probe.cuh>
#include <cupola/host/entries.cuh>
#endif

#ifdef CUPOLA_HOOKED
#include <cupola/host/hooks.cuh>
#endif
// clang-format on
