// Takes out of a module's assembly those calls of hooks.cuh that have nothing to do.
#pragma once

#include <string>
#include <string_view>

namespace cupola::host {

// g++ has a call before each read of blockDim and gridDim, though not of threadIdx, since `dim3` has a
// constructor.
std::string without_hooks_for_dimensions(std::string_view assembly);

// For a module in lockstep that is not checked. A warp's lanes leave a barrier together, and until the next
// branch they can all do their loads, or else their first store, with no wait for each other:
//
//   __syncthreads();
//   int sum = v[i] + v[i - 1];  // neither load waits
//   v[i] = sum;                 // this does, for the other lanes' loads
std::string without_steps_after_barriers(std::string_view assembly);

}  // namespace cupola::host
