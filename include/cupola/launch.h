#ifndef CUPOLA_LAUNCH_H
#define CUPOLA_LAUNCH_H

#include <cupola/kernel.h>

enum { CUPOLA_LAUNCH_COOPERATIVE = 1 /* all blocks are resident at once, so the grid can synchronize */ };

typedef struct cupola_launch_config {
  size_t struct_size;
  size_t grid[3];      /* in blocks; an unused dimension is 1, and a 0 makes the grid empty */
  size_t block[3];     /* in threads; an unused dimension is 1 */
  size_t shared_bytes; /* dynamic shared memory, up to all that the device has; default 0 */
  size_t cluster[3];   /* in blocks, dividing the grid; default: the kernel's own, or none. GPU only */
  uint64_t flags;
} cupola_launch_config;

/* Checks the shape against the kernel's limits and `args` against its signature, then queues the kernel.
   `arg_count` is the array's length, members of structs and groups included. An empty grid is checked
   like any other, and launches nothing. */
CUPOLA_API cupola_status cupola_launch(cupola_stream stream, cupola_kernel kernel,
                                       const cupola_launch_config* config, const cupola_arg* args,
                                       size_t arg_count);

#endif
