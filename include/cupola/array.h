/* An array is a type, a shape and strides over storage that its views share.
 *
 * An operation checks shapes and types at once, and records its work. The work runs, fused, when a value is
 * needed, and each program gives what it would give if every operation ran at once. Cupola orders the uses
 * of an array across streams. Each call that gives an array gives a new handle, which the caller releases.
 *
 * A shape is `rank` sizes, and may be null for rank 0. A negative axis counts from the end. */
#ifndef CUPOLA_ARRAY_H
#define CUPOLA_ARRAY_H

#include <cupola/arg.h>

#define CUPOLA_MAX_RANK 16

enum {
  CUPOLA_ARRAY_READ_ONLY = 1,  /* a broadcast, a diagonal, or over read-only memory */
  CUPOLA_ARRAY_CONTIGUOUS = 2, /* in row-major order with no gaps, as a kernel's pointer needs */
  CUPOLA_ARRAY_PENDING = 4,    /* its work has not been queued yet */
  CUPOLA_ARRAY_SHARED = 8      /* another library can write its memory */
};

typedef struct cupola_array_info {
  size_t struct_size;
  size_t rank;
  const int64_t* shape;   /* lives as long as the handle */
  const int64_t* strides; /* likewise; in elements, and may be zero or negative */
  size_t count;           /* of elements */
  cupola_type type;
  uint32_t flags;
} cupola_array_info;

/* Its views, and the work that reads it, are not affected. */
CUPOLA_API cupola_status cupola_array_release(cupola_array array);

CUPOLA_API cupola_status cupola_array_get_info(cupola_array array, cupola_array_info* info);

/* Queues the array's pending work, and makes later work on `stream` wait for its value. The host does not
   wait. */
CUPOLA_API cupola_status cupola_array_eval(cupola_stream stream, cupola_array array);

/* The same for several arrays, which are planned together: those of one shape that share work or an input get
   one kernel. */
CUPOLA_API cupola_status cupola_array_eval_all(cupola_stream stream, const cupola_array* arrays,
                                               size_t count);

/* Copies the elements in row-major order; `size` must be their size in bytes. Returns once they have
   arrived. If an index that the array depends on was out of range, gives CUPOLA_ERROR_OUT_OF_RANGE. */
CUPOLA_API cupola_status cupola_array_download(cupola_stream stream, void* destination, size_t size,
                                               cupola_array array);

/* Evaluates a contiguous array, and gives its elements as a slice that is valid while this handle is. It
   waits for the checks of any indices that they depend on. */
CUPOLA_API cupola_status cupola_array_get_slice(cupola_stream stream, cupola_array array, cupola_slice* out);

/* The kernels that cupola_array_eval would launch now, and their source, as text for people. Runs nothing. */
CUPOLA_API cupola_status cupola_array_explain(cupola_stream stream, cupola_array array, const char** out);

/* The type in which arrays of two types are added or compared. */
CUPOLA_API cupola_status cupola_type_promote(cupola_type a, cupola_type b, cupola_type* out);

/* The same for any number of types. `constant_kind` is 0, or CUPOLA_KIND_SIGNED, _FLOAT or _COMPLEX for an
   untyped constant beside them. */
CUPOLA_API cupola_status cupola_type_promote_all(const cupola_type* types, size_t count,
                                                 cupola_type_kind constant_kind, cupola_type* out);

/* With 0, each operation on a stream of this context runs at once. The default is 1, or $CUPOLA_FUSION. */
CUPOLA_API cupola_status cupola_context_set_fusion(cupola_context context, int32_t enabled);
CUPOLA_API cupola_status cupola_context_get_fusion(cupola_context context, int32_t* enabled);

/* An operation on shared memory runs at once, because another library could write it at any time. Between
   these two calls, the calling thread promises that none does, and its operations fuse. Scopes nest. The
   outermost end evaluates the arrays that were made inside, and ends the scope even if that fails. */
CUPOLA_API cupola_status cupola_fusion_begin(void);
CUPOLA_API cupola_status cupola_fusion_end(void);

/* For a thread that runs several tasks in turn, such as coroutines: the one that it runs from now on, as any
   number that tells them apart. Each task has its own scopes. A thread starts with task 0. */
CUPOLA_API cupola_status cupola_fusion_set_task(uint64_t task);

#endif
