// All that NVRTC declares with no #include, but for the math.
#pragma once

#include <cupola/host/atomics.cuh>
#include <cupola/host/library.cuh>
#include <cupola/host/memory.cuh>
#include <cupola/host/vectors.cuh>
#include <cupola/host/warp.cuh>
