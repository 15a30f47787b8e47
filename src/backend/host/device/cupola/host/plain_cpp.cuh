// For a C++ file of a program that includes cuda_fp16.h or the like. It has no prelude, so this gives it the
// built-ins that those headers use.
#pragma once

#ifndef __CUPOLA_HOST__

#define CUPOLA_WHOLE_FILE
#define CUPOLA_HOST_CODE

#include <cuda_runtime.h>
#include <math.h>
#include <string.h>

#include <cupola/host/atomics.cuh>
#include <cupola/host/cache_hints.cuh>
#include <cupola/host/math/conversions.cuh>
#include <cupola/host/math/fast.cuh>
#include <cupola/host/math/round_mode.cuh>
#include <cupola/host/warp.cuh>

#endif
