// What a source has under nvcc with no #include.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>
