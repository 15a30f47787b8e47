/* Moving elements: writing to arrays, picking by index lists, and joining. */
#ifndef CUPOLA_ARRAY_MOVE_H
#define CUPOLA_ARRAY_MOVE_H

#include <cupola/array.h>

/* Sets each element of `target`, which is often a view. `value` is an array, a scalar or a constant. It is
   broadcast and converted, but an integer constant must fit. It may overlap the target. */
CUPOLA_API cupola_status cupola_array_assign(cupola_stream stream, cupola_array target,
                                             const cupola_arg* value);

/* The same, but only where `mask`, an array of bool that broadcasts to the target, is true. */
CUPOLA_API cupola_status cupola_array_assign_where(cupola_stream stream, cupola_array target,
                                                   cupola_array mask, const cupola_arg* value);

/* Picks positions along `count` neighbouring axes from `axis` on, by one integer array for each. Those
   broadcast together, and their shape takes the axes' place. A negative index counts from the end. One that
   is out of range reads no memory outside the array, and fails each download, export, slice or launch of a
   value that depends on it, and each write of one to memory that a kernel, a slice or another library has
   had. */
CUPOLA_API cupola_status cupola_array_take(cupola_stream stream, cupola_array array, int32_t axis,
                                           const cupola_array* indices, size_t count, cupola_array* out);

/* Assigns to the elements that cupola_array_take would pick. Of several values for one element, the last
   stays. An index that is out of range writes nothing, and fails the target's next download, export, slice or
   launch; for shared memory, this call. */
CUPOLA_API cupola_status cupola_array_put(cupola_stream stream, cupola_array target, int32_t axis,
                                          const cupola_array* indices, size_t count, const cupola_arg* value);

/* Joins arrays along an axis that they have, or along a new one. Their types are promoted. */
CUPOLA_API cupola_status cupola_array_concat(cupola_stream stream, const cupola_array* arrays, size_t count,
                                             int32_t axis, cupola_array* out);
CUPOLA_API cupola_status cupola_array_stack(cupola_stream stream, const cupola_array* arrays, size_t count,
                                            int32_t axis, cupola_array* out);

/* Moves the elements by shifts[i] along axes[i], and around the end. If `axes` is null, `count` is 1 and they
   move in row-major order. */
CUPOLA_API cupola_status cupola_array_roll(cupola_stream stream, cupola_array array, const int64_t* shifts,
                                           const int32_t* axes, size_t count, cupola_array* out);

#endif
