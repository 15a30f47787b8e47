// CUDA's built-ins, for the system's C++ compiler. It includes no standard header: <cmath> alone would make
// each compile six times slower.
#pragma once

// clang-format off
#include <cupola/host/qualifiers.cuh>
#include <cupola/probe.cuh>
#include <cupola/host/thread.cuh>
#include <cupola/host/entries.cuh>
#include <cupola/host/builtins.cuh>
#include <cupola/host/math.cuh>
// clang-format on
