// What device code uses of the runtime is built in, on both back ends.
#pragma once

#include <limits.h>
#include <stddef.h>

#include <cupola/std/cuda_version.h>

#ifndef CUDART_VERSION
#define CUDART_VERSION _CUPOLA_CUDA_VERSION
#endif
