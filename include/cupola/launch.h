#ifndef CUPOLA_LAUNCH_H
#define CUPOLA_LAUNCH_H

#include <cupola/kernel.h>

enum {
  /* All blocks are resident at once, so the grid can synchronize. */
  CUPOLA_LAUNCH_COOPERATIVE = 1,
  /* It may start while the stream's last kernel still runs, and must call cudaGridDependencySynchronize
     before it touches memory. Before compute capability 9.0, and on the host, it starts after that one. */
  CUPOLA_LAUNCH_DEPENDENT = 2
};

typedef struct cupola_launch_config {
  size_t struct_size;
  size_t grid[3];      /* in blocks; an unused dimension is 1, and a 0 makes the grid empty */
  size_t block[3];     /* in threads; an unused dimension is 1 */
  size_t shared_bytes; /* dynamic shared memory, up to all that the device has; default 0 */
  size_t cluster[3];   /* in blocks, dividing the grid; default: the kernel's own, or none. GPU only */
  uint64_t flags;

  /* The rest are hints. A device that lacks one, as the host does, checks it and then ignores it. */
  int32_t priority;                 /* lower runs sooner; default: the stream's */
  uint32_t shared_carveout_percent; /* of the L1 cache, as shared memory; default: the driver's choice */
  cupola_slice l2_window;           /* memory to keep in the L2 cache; default: none */
  uint32_t l2_hit_percent;          /* how much of that window; default: as much as fits */
  uint32_t padding;
} cupola_launch_config;

/* Checks the shape against the kernel's limits and `args` against its signature, then queues the kernel.
   `arg_count` is the array's length, members of structs and groups included. An empty grid is checked
   like any other, and launches nothing. */
CUPOLA_API cupola_status cupola_launch(cupola_stream stream, cupola_kernel kernel,
                                       const cupola_launch_config* config, const cupola_arg* args,
                                       size_t arg_count);

#endif
