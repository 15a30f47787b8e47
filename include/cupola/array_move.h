/* Moving elements: writing to arrays, picking by index lists, and joining. */
#ifndef CUPOLA_ARRAY_MOVE_H
#define CUPOLA_ARRAY_MOVE_H

#include <cupola/array_math.h>
#include <cupola/array_view.h>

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

/* For each position along the other axes, the elements at its own `indices` along `axis`. `indices` has the
   array's rank, and is checked as by cupola_array_take. */
CUPOLA_API cupola_status cupola_array_take_along_axis(cupola_stream stream, cupola_array array,
                                                      cupola_array indices, int32_t axis, cupola_array* out);

/* One item of a key: a list of integers, a mask of bool, or a plain `index`. Start from zeros, and set one of
   the three. */
typedef struct cupola_key_item {
  cupola_index index;
  cupola_array array; /* a list or a mask on the device */
  /* Or one in host memory, in row-major order, if `type` is set. Its indices are checked at once. */
  const void* values;
  const int64_t* shape;
  size_t rank;
  cupola_type type;
  uint32_t reserved;
} cupola_key_item;
CUPOLA_ASSERT_SIZE(cupola_key_item, 72);

/* array[key[0], key[1], ...], by NumPy's rules. It is a view if the key has no list or mask, and else a copy.
   The host waits for the count of a mask that is on the device, since the result's shape depends on it. */
CUPOLA_API cupola_status cupola_array_get_items(cupola_stream stream, cupola_array array,
                                                const cupola_key_item* key, size_t count, cupola_array* out);

/* Assigns to those elements. It does not wait if the key is one mask, and the value has no axes. */
CUPOLA_API cupola_status cupola_array_set_items(cupola_stream stream, cupola_array target,
                                                const cupola_key_item* key, size_t count,
                                                const cupola_arg* value);

/* element = op(element, value) for those elements, once for each time that the key names one, as NumPy's
   add.at does. With a list, `op` is CUPOLA_OP_ADD, _SUBTRACT, _MINIMUM or _MAXIMUM. A sum of floats is the
   same on each run. */
CUPOLA_API cupola_status cupola_array_update_items(cupola_stream stream, cupola_op op, cupola_array target,
                                                   const cupola_key_item* key, size_t count,
                                                   const cupola_arg* value);

/* Each matrix with zeros above `diagonal`, or below it. A positive `diagonal` is above the main one. */
CUPOLA_API cupola_status cupola_array_tril(cupola_stream stream, cupola_array array, int64_t diagonal,
                                           cupola_array* out);
CUPOLA_API cupola_status cupola_array_triu(cupola_stream stream, cupola_array array, int64_t diagonal,
                                           cupola_array* out);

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
