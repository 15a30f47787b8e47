/* A tensor map describes an array to a GPU's tensor copy engine, which moves one box of it at a time to or
 * from shared memory. A kernel takes it as `const __grid_constant__ CUtensorMap`.
 *
 * Axes are listed as an array's are, with the contiguous one last. PTX takes its coordinates the other way
 * round. The engine came with compute capability 9.0. The host checks the same rules, but runs no kernel
 * that copies through a map. */
#ifndef CUPOLA_TENSOR_MAP_H
#define CUPOLA_TENSOR_MAP_H

#include <cupola/arg.h>
#include <cupola/stream.h>

enum {
  CUPOLA_TENSOR_MAP_READ_ONLY = 1, /* kernels only load through it; implied by a read-only slice or array */
  CUPOLA_TENSOR_MAP_NAN_FILL = 2   /* where a box leaves the array, floats read as NaN and not as 0 */
};

typedef struct cupola_tensor_map_options {
  size_t struct_size;
  /* For each axis, every how many elements a copy takes one: 1 to 8, and 1 for the last. Default: all. */
  const int64_t* steps;
  size_t step_count;
  size_t swizzle_bytes;      /* 32, 64 or 128, and at least a row of the box; default: no swizzle */
  size_t l2_promotion_bytes; /* 64, 128 or 256, which the L2 cache then fetches at once; default: none */
  uint64_t flags;
} cupola_tensor_map_options;

/* A map of a slice's memory, which it keeps alive. `strides` are in elements, and null means row-major.
   `options` may be null. */
CUPOLA_API cupola_status cupola_tensor_map_from_slice(const cupola_slice* slice, const int64_t* shape,
                                                      const int64_t* strides, const int64_t* box, size_t rank,
                                                      const cupola_tensor_map_options* options,
                                                      cupola_tensor_map* out);

/* The same for an array or a view, which is evaluated first. Kernels see later writes to the array. */
CUPOLA_API cupola_status cupola_tensor_map_from_array(cupola_stream stream, cupola_array array,
                                                      const int64_t* box, size_t rank,
                                                      const cupola_tensor_map_options* options,
                                                      cupola_tensor_map* out);

/* Its queued launches go on working. */
CUPOLA_API cupola_status cupola_tensor_map_release(cupola_tensor_map map);

#endif
