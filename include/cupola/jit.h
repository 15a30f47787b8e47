/* Runs a function of arrays once for each kind of arguments, and after that replays its work with one call.
 *
 * A call gives what the function would give. It may pass other arrays each time, which may overlap, and the
 * results of earlier calls stay valid. These select a recording:
 *
 * - an array's type, shape and strides, its alignment up to 16 bytes, and how it overlaps others
 * - the value of an integer or a bool
 * - the type of a real, or of a scalar of f16, f32 or f64. The function gets a parameter in its place, and
 *   what it reads of that with cupola_jit_parameter_read selects a recording too.
 *
 * While the function is recorded its work does not run, so a download, a wait or an export gives
 * CUPOLA_ERROR_INVALID_STATE. Any other array or buffer that it uses is read and written in place by each
 * call. Of the arrays that it makes, only its results ever have a value. */
#ifndef CUPOLA_JIT_H
#define CUPOLA_JIT_H

#include <cupola/array_math.h>

/* The recordings of one function. It keeps those that were used last. */
typedef struct cupola_jit_s* cupola_jit;

#define CUPOLA_MAX_JIT_RECORDINGS 64

typedef struct cupola_jit_results {
  size_t struct_size;
  cupola_array* arrays; /* the caller's room for them */
  size_t capacity;
  size_t count; /* the function sets it, and each call gives it back */
  uint64_t tag; /* likewise, for whatever else the caller must know of a recording */
} cupola_jit_results;

/* Queues its work on `stream`, and hands over a new handle for each result. If it fails it hands over none,
   and its status is the call's. `stream` and the arrays in `args` are borrowed. A stream that is not the
   caller's ends with the function, which may also release it. */
typedef cupola_status (*cupola_jit_function)(cupola_stream stream, const cupola_arg* args, size_t arg_count,
                                             cupola_jit_results* results, void* user);

CUPOLA_API cupola_status cupola_jit_create(cupola_jit* out);

/* Work that is queued still runs. */
CUPOLA_API cupola_status cupola_jit_release(cupola_jit jit);

/* Queues the function's work for these arrays, scalars and constants. It calls `function`, on this thread,
   only if no recording suits them, and a second time if an argument turns out to overlap another array that
   it uses. In a capture, in another jit, in the checking mode and with fusion off, it just calls it. */
CUPOLA_API cupola_status cupola_jit_call(cupola_stream stream, cupola_jit jit, cupola_jit_function function,
                                         void* user, const cupola_arg* args, size_t arg_count,
                                         cupola_jit_results* results);

/* Arithmetic on parameters and numbers, which each call then does on the host. It takes add, subtract,
   multiply, divide, pow, negative, abs and the comparisons, which give 0 or 1. The result is an operand like
   them. */
CUPOLA_API cupola_status cupola_jit_parameter_apply(cupola_stream stream, cupola_op op,
                                                    const cupola_arg* operands, size_t count,
                                                    cupola_arg* out);

/* The value of a parameter or a number in this call. The recording then serves only calls with the same. */
CUPOLA_API cupola_status cupola_jit_parameter_read(cupola_stream stream, const cupola_arg* parameter,
                                                   double* out);

#endif
