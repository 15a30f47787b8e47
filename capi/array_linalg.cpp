#include <cupola/array_linalg.h>

#include "array/graph/linalg.h"
#include "array/launch/operations/routines.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

cupola_status cupola_array_cholesky(cupola_stream stream, cupola_array array, int32_t upper,
                                    cupola_array* out) {
  return produce(out, [&] {
    const auto factor = [&](const Operand& operand, const array::PrepareRoutine& prepare) {
      return std::vector{array::cholesky(operand, upper != 0, prepare)};
    };
    return publish_array(array::run_routine(*lookup<Stream>(stream), Arrays()(array), factor)[0]);
  });
}

cupola_status cupola_array_eigh(cupola_stream stream, cupola_array array, cupola_array* outs) {
  return produce_arrays(outs, 2, [&] {
    // cuSOLVER waits for the GPU in the middle of it.
    lookup<Stream>(stream)->require_running("eigh");
    return array::run_routine(*lookup<Stream>(stream), Arrays()(array), array::eigh);
  });
}
