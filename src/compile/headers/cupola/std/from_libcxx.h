// NVRTC has no standard library, so libcu++'s stands in for the headers that Cupola has none of. The host has
// the real ones, which it takes when this fails.
#pragma once

#ifdef __CUPOLA_HOST__
#error "this header needs the system's standard library"
#endif

#include <cuda/std/version>
#include <utility>

namespace cuda {
namespace std {}
}  // namespace cuda

// A name that is declared in std itself hides these, so each header also lists the functions that it
// overloads.
namespace std {
using namespace ::cuda::std;
}
