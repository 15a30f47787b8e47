/* A context's memory pool. It keeps freed memory for reuse until it is trimmed, or an allocation needs it. */
#ifndef CUPOLA_MEMORY_H
#define CUPOLA_MEMORY_H

#include <cupola/context.h>

typedef struct cupola_memory_stats {
  size_t struct_size;
  size_t in_use;      /* by this context's live pool and plain buffers */
  size_t peak_in_use; /* since the context was created */
  size_t held;        /* taken from the device: in use, or kept for reuse */
  size_t limit;       /* 0 for none */
  size_t device_free;
  size_t device_total;
} cupola_memory_stats;

CUPOLA_API cupola_status cupola_context_get_memory_stats(cupola_context context, cupola_memory_stats* stats);

/* Caps `in_use`, and trims the pool when it grows past the cap. 0 removes it. Live buffers are not affected.
 */
CUPOLA_API cupola_status cupola_context_set_memory_limit(cupola_context context, size_t bytes);

/* Waits for the device's streams, then gives unused memory back until at most `bytes_to_keep` is held. */
CUPOLA_API cupola_status cupola_context_trim(cupola_context context, size_t bytes_to_keep);

/* Sets `out` to 1 if kernels of `context` could reach the memory of `peer`, which is on another GPU. */
CUPOLA_API cupola_status cupola_context_can_access_peer(cupola_context context, cupola_context peer,
                                                        int32_t* out);

/* Lets streams on the device of `context` use the buffers of `peer`, from now on. */
CUPOLA_API cupola_status cupola_context_enable_peer_access(cupola_context context, cupola_context peer);

#endif
