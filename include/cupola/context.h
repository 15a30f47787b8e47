/* A context is one use of a device: a memory pool and counters. Objects of two contexts may meet in one
 * call when their device is the same. On a GPU, Cupola works in the driver's primary context, and each
 * call leaves the thread's current driver context as it found it. */
#ifndef CUPOLA_CONTEXT_H
#define CUPOLA_CONTEXT_H

#include <cupola/device.h>

typedef struct cupola_context_s* cupola_context;

typedef struct cupola_context_stats {
  size_t struct_size;
  uint64_t launches;
  uint64_t compiles;     /* runs of a compiler */
  uint64_t cache_hits;   /* compiles that the kernel cache answered */
  uint64_t bytes_in_use; /* by live buffers */
} cupola_context_stats;

typedef struct cupola_context_options {
  size_t struct_size;
  /* Not 0 for the checking mode, whatever CUPOLA_CHECK says. The objects of a context in that mode cannot
     meet those of one that is not. */
  uint64_t check;
} cupola_context_options;

/* device.h says how devices are named. */
CUPOLA_API cupola_status cupola_context_create(const char* device, cupola_context* out);
/* `options` may be NULL. */
CUPOLA_API cupola_status cupola_context_create_with_options(const char* device,
                                                            const cupola_context_options* options,
                                                            cupola_context* out);
CUPOLA_API cupola_status cupola_context_release(cupola_context context);

CUPOLA_API cupola_status cupola_context_get_device_info(cupola_context context, cupola_device_info* info);
CUPOLA_API cupola_status cupola_context_get_stats(cupola_context context, cupola_context_stats* stats);
CUPOLA_API cupola_status cupola_context_is_checking(cupola_context context, int32_t* out);

#endif
