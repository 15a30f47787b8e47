/* Making arrays. Their elements may be of any type but e2m1x2 and the opaque ones. A new array is
 * contiguous. */
#ifndef CUPOLA_ARRAY_CREATE_H
#define CUPOLA_ARRAY_CREATE_H

#include <cupola/array.h>

/* The elements are uninitialized. */
CUPOLA_API cupola_status cupola_array_empty(cupola_stream stream, cupola_type type, const int64_t* shape,
                                            size_t rank, cupola_array* out);
CUPOLA_API cupola_status cupola_array_zeros(cupola_stream stream, cupola_type type, const int64_t* shape,
                                            size_t rank, cupola_array* out);
CUPOLA_API cupola_status cupola_array_ones(cupola_stream stream, cupola_type type, const int64_t* shape,
                                           size_t rank, cupola_array* out);
/* `value` is a scalar or a constant, and is converted as by cupola_array_assign. */
CUPOLA_API cupola_status cupola_array_full(cupola_stream stream, cupola_type type, const int64_t* shape,
                                           size_t rank, const cupola_arg* value, cupola_array* out);

/* The same, with the type and shape of `model`. */
CUPOLA_API cupola_status cupola_array_empty_like(cupola_stream stream, cupola_array model, cupola_array* out);
CUPOLA_API cupola_status cupola_array_zeros_like(cupola_stream stream, cupola_array model, cupola_array* out);
CUPOLA_API cupola_status cupola_array_ones_like(cupola_stream stream, cupola_array model, cupola_array* out);
CUPOLA_API cupola_status cupola_array_full_like(cupola_stream stream, cupola_array model,
                                                const cupola_arg* value, cupola_array* out);

/* start, start + step, and so on, up to but without `stop`. */
CUPOLA_API cupola_status cupola_array_arange(cupola_stream stream, cupola_type type, int64_t start,
                                             int64_t stop, int64_t step, cupola_array* out);
CUPOLA_API cupola_status cupola_array_arange_real(cupola_stream stream, cupola_type type, double start,
                                                  double stop, double step, cupola_array* out);

/* `count` evenly spaced values from `start`. The last is `stop` if `endpoint` is not 0. */
CUPOLA_API cupola_status cupola_array_linspace(cupola_stream stream, cupola_type type, double start,
                                               double stop, int64_t count, int32_t endpoint,
                                               cupola_array* out);

/* Ones on one diagonal: 0 is the main one, and a positive one is above it. */
CUPOLA_API cupola_status cupola_array_eye(cupola_stream stream, cupola_type type, int64_t rows,
                                          int64_t columns, int64_t diagonal, cupola_array* out);

/* Gives `count` arrays of rank `count`; the i-th repeats the i-th vector along every other axis. If
   `cartesian` is not 0, the first two axes trade places, as with NumPy's indexing="xy". */
CUPOLA_API cupola_status cupola_array_meshgrid(cupola_stream stream, const cupola_array* vectors,
                                               size_t count, int32_t cartesian, cupola_array* outs);

/* Floats in [0, 1), and from the standard normal distribution. An element depends only on the seed, the type
   and its row-major position. Uniform values are the same on every device. */
CUPOLA_API cupola_status cupola_array_uniform(cupola_stream stream, cupola_type type, const int64_t* shape,
                                              size_t rank, uint64_t seed, cupola_array* out);
CUPOLA_API cupola_status cupola_array_normal(cupola_stream stream, cupola_type type, const int64_t* shape,
                                             size_t rank, uint64_t seed, cupola_array* out);

/* The same, with a seed from the operating system. In a graph, each cupola_graph_replay draws new numbers. */
CUPOLA_API cupola_status cupola_array_uniform_unseeded(cupola_stream stream, cupola_type type,
                                                       const int64_t* shape, size_t rank, cupola_array* out);
CUPOLA_API cupola_status cupola_array_normal_unseeded(cupola_stream stream, cupola_type type,
                                                      const int64_t* shape, size_t rank, cupola_array* out);

/* Copies `size` bytes, which must be the elements in row-major order. Returns once `source` may be reused.
   During a capture the copy is made now, and is not part of the graph. */
CUPOLA_API cupola_status cupola_array_from_host(cupola_stream stream, cupola_type type, const int64_t* shape,
                                                size_t rank, const void* source, size_t size,
                                                cupola_array* out);

/* An array over a slice's own memory, which it keeps alive. Work on the buffer so far must be on `stream`, or
   be ordered before it. `strides` are in elements, and the slice starts at the lowest element that they
   reach. Null means row-major, and then the shape must have as many elements as the slice. */
CUPOLA_API cupola_status cupola_array_from_slice(cupola_stream stream, const cupola_slice* slice,
                                                 const int64_t* shape, const int64_t* strides, size_t rank,
                                                 cupola_array* out);

#endif
