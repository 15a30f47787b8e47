// All that __half and __nv_bfloat16 have in common. cuda_fp16.h and cuda_bf16.h each include it, having defined:
//   CUPOLA_ONE, CUPOLA_TWO          the type and its pair
//   CUPOLA_ONE_RAW, CUPOLA_TWO_RAW  their bits
//   CUPOLA_OTHER                    the other 16-bit float
//   CUPOLA_FORMAT                   a cupola::FloatFormat
//   CUPOLA_NAME(before, after)      a name with "half" or "bfloat16" in the middle
// and, unless the source has turned them off, CUPOLA_CONVERTS, CUPOLA_ONE_HAS_OPERATORS and
// CUPOLA_TWO_HAS_OPERATORS.

// clang-format off
#include <cupola/host/math/narrow.cuh>
#include <cupola/host/math/float16_types.inc>
#include <cupola/host/math/float16_arithmetic.inc>
#include <cupola/host/math/float16_operators.inc>
// clang-format on

#undef CUPOLA_ONE
#undef CUPOLA_TWO
#undef CUPOLA_ONE_RAW
#undef CUPOLA_TWO_RAW
#undef CUPOLA_OTHER
#undef CUPOLA_FORMAT
#undef CUPOLA_NAME
#undef CUPOLA_CONVERTS
#undef CUPOLA_ONE_HAS_OPERATORS
#undef CUPOLA_TWO_HAS_OPERATORS
