/* Views: arrays that share their storage with another, so that a write to one shows in both. */
#ifndef CUPOLA_ARRAY_VIEW_H
#define CUPOLA_ARRAY_VIEW_H

#include <cupola/array.h>

typedef int32_t cupola_index_kind;
enum {
  CUPOLA_INDEX_RANGE = 0,    /* start:stop:step, which is clipped to the axis as in Python */
  CUPOLA_INDEX_POINT = 1,    /* the position `start`; the axis goes away */
  CUPOLA_INDEX_NEW_AXIS = 2, /* adds an axis of size 1 */
  CUPOLA_INDEX_ELLIPSIS = 3  /* all of as many axes as the other items leave */
};

/* For a range's start or stop: the axis's end, on the side that the step says. */
#define CUPOLA_INDEX_OPEN INT64_MIN

/* Negative positions count from the end. */
typedef struct cupola_index {
  cupola_index_kind kind;
  uint32_t reserved;
  int64_t start;
  int64_t stop;
  int64_t step;
} cupola_index;
CUPOLA_ASSERT_SIZE(cupola_index, 32);

static inline cupola_index cupola_index_range(int64_t start, int64_t stop, int64_t step) {
  cupola_index index = {CUPOLA_INDEX_RANGE, 0, start, stop, step};
  return index;
}

static inline cupola_index cupola_index_point(int64_t position) {
  cupola_index index = {CUPOLA_INDEX_POINT, 0, position, 0, 0};
  return index;
}

/* array[items[0], items[1], ...]. Axes that the items do not reach are kept whole. */
CUPOLA_API cupola_status cupola_array_index(cupola_array array, const cupola_index* items, size_t count,
                                            cupola_array* out);

typedef int32_t cupola_copy_mode;
enum { CUPOLA_COPY_IF_NEEDED = 0, CUPOLA_COPY_ALWAYS = 1, CUPOLA_COPY_NEVER = 2 };

/* The same elements in row-major order. One size may be -1, and is worked out. A copy is needed only where no
   strides can express the new shape. */
CUPOLA_API cupola_status cupola_array_reshape(cupola_stream stream, cupola_array array, const int64_t* shape,
                                              size_t rank, cupola_copy_mode copy, cupola_array* out);

/* The view is read-only. */
CUPOLA_API cupola_status cupola_array_broadcast_to(cupola_array array, const int64_t* shape, size_t rank,
                                                   cupola_array* out);

/* Read-only views of the arrays, all of one shape. */
CUPOLA_API cupola_status cupola_array_broadcast_arrays(const cupola_array* arrays, size_t count,
                                                       cupola_array* outs);

/* Axis i of the view is axes[i] of the array. */
CUPOLA_API cupola_status cupola_array_permute_dims(cupola_array array, const int32_t* axes, size_t count,
                                                   cupola_array* out);

/* Axis sources[i] of the array is destinations[i] of the view. The others keep their order. */
CUPOLA_API cupola_status cupola_array_moveaxis(cupola_array array, const int32_t* sources,
                                               const int32_t* destinations, size_t count, cupola_array* out);

/* The last two axes trade places. */
CUPOLA_API cupola_status cupola_array_matrix_transpose(cupola_array array, cupola_array* out);

/* Drops axes of size 1: those listed, or all of them if `axes` is null. */
CUPOLA_API cupola_status cupola_array_squeeze(cupola_array array, const int32_t* axes, size_t count,
                                              cupola_array* out);

/* Adds axes of size 1, which `axes` places in the view. */
CUPOLA_API cupola_status cupola_array_expand_dims(cupola_array array, const int32_t* axes, size_t count,
                                                  cupola_array* out);

/* Reverses the axes listed, or all of them if `axes` is null. */
CUPOLA_API cupola_status cupola_array_flip(cupola_array array, const int32_t* axes, size_t count,
                                           cupola_array* out);

/* Replaces two axes by a last one along their diagonal; a positive `offset` is above the main one. The view
   is read-only. */
CUPOLA_API cupola_status cupola_array_diagonal(cupola_array array, int64_t offset, int32_t row_axis,
                                               int32_t column_axis, cupola_array* out);

/* The same bytes as elements of another type. If their sizes differ, the last axis must have no gaps, and
   grows or shrinks. It evaluates the array. */
CUPOLA_API cupola_status cupola_array_view_as(cupola_stream stream, cupola_array array, cupola_type type,
                                              cupola_array* out);

/* One view for each position along `axis`, whose size `count` must be. */
CUPOLA_API cupola_status cupola_array_unstack(cupola_array array, int32_t axis, size_t count,
                                              cupola_array* outs);

#endif
