/* A buffer is device memory with an element type and a length. It is used through slices (slice.h). */
#ifndef CUPOLA_BUFFER_H
#define CUPOLA_BUFFER_H

#include <cupola/stream.h>
#include <cupola/type.h>

typedef struct cupola_buffer_s* cupola_buffer;

typedef int32_t cupola_memory_kind;
enum {
  CUPOLA_MEMORY_POOL = 0,
  /* cuMemAlloc's, which CUDA-aware MPI needs. The driver may wait for the device to allocate or free it. */
  CUPOLA_MEMORY_PLAIN = 1,
  /* Page-locked host memory. Kernels can use it, and cupola_copy between it and the device does not wait. */
  CUPOLA_MEMORY_PINNED = 2,
  /* Wrapped memory or a module's variable: reported, and never asked for. */
  CUPOLA_MEMORY_FOREIGN = 3
};

typedef struct cupola_buffer_info {
  size_t struct_size;
  size_t count;
  size_t size; /* in bytes */
  cupola_type type;
  cupola_memory_kind memory;
} cupola_buffer_info;

typedef int32_t cupola_access;
enum { CUPOLA_ACCESS_READ = 1, CUPOLA_ACCESS_WRITE = 2 };

/* Allocates `count` elements, uninitialized and aligned to 256 bytes, in `stream`'s order. Any stream of
   the device may use the buffer at once. */
CUPOLA_API cupola_status cupola_buffer_create(cupola_stream stream, cupola_type type, size_t count,
                                              cupola_buffer* out);

CUPOLA_API cupola_status cupola_buffer_create_in(cupola_stream stream, cupola_memory_kind memory,
                                                 cupola_type type, size_t count, cupola_buffer* out);

/* The memory is reused once each stream that used it has passed this point. Pool memory needs no wait. To
   free any other kind, now or in a later call, a GPU's driver waits for the device. */
CUPOLA_API cupola_status cupola_buffer_release(cupola_buffer buffer);

CUPOLA_API cupola_status cupola_buffer_get_info(cupola_buffer buffer, cupola_buffer_info* info);

/* Says that work about to be queued on `stream` reaches the buffer through a raw address, which Cupola
   cannot see. Passing a slice to a call does this for you. */
CUPOLA_API cupola_status cupola_buffer_access(cupola_stream stream, cupola_buffer buffer,
                                              cupola_access access);

#endif
