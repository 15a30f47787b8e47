// CUDA's Math API, but for the narrow floats, which have headers of their own. Every compile parses all of
// it, so the functions of a family forward to one helper, whose constant arguments the optimizer folds away.
#pragma once

#include <cupola/host/math/conversions.cuh>
#include <cupola/host/math/fast.cuh>
#include <cupola/host/math/integer.cuh>
#include <cupola/host/math/min_max.cuh>
#include <cupola/host/math/round_mode.cuh>
#include <cupola/host/math/special.cuh>
#include <cupola/host/math/standard.cuh>

// clang-format off
// unused_math.cpp cuts these out for a source that has none of their names, so no other header may use
// their helpers.
#include <cupola/host/math/quad.cuh>
#include <cupola/host/math/rounded.cuh>
#include <cupola/host/math/simd.cuh>
// clang-format on
