// All that NVRTC declares with no #include, but for the math and the C library.
#pragma once

#include <cupola/vector_types.h>
#include <cupola/host/address_spaces.cuh>
#include <cupola/host/atomics.cuh>
#include <cupola/host/cache_hints.cuh>
#include <cupola/host/ordered_atomics.cuh>
#include <cupola/host/refused.cuh>
#include <cupola/host/warp.cuh>
