/* A device is named by a string: "cuda:N" (or "cuda" for the first GPU), "host", or "auto".
 *
 * "auto" is $CUPOLA_DEVICE if that is set, else the first GPU, else the host. No driver, or a driver with
 * no devices, counts as no GPU. A driver that is broken or too old is an error. */
#ifndef CUPOLA_DEVICE_H
#define CUPOLA_DEVICE_H

#include <cupola/type.h>

typedef int32_t cupola_backend;
enum { CUPOLA_BACKEND_HOST = 1, CUPOLA_BACKEND_CUDA = 2 };

typedef struct cupola_device_info {
  size_t struct_size;
  char id[32];      /* "cuda:0" or "host" */
  char name[256];   /* the GPU's or the processor's model */
  uint8_t uuid[16]; /* zero on the host */
  cupola_backend backend;
  int32_t compute_major; /* zero on the host */
  int32_t compute_minor;
  int32_t multiprocessor_count; /* on the host, the threads that run blocks */
  size_t total_memory;
  size_t warp_size;
  size_t max_threads_per_block;
  size_t max_block[3];
  size_t max_grid[3];
  size_t max_shared_bytes; /* for one block, static and dynamic together */
  size_t max_param_bytes;
  size_t max_cluster_blocks; /* 0 where there are no clusters */
} cupola_device_info;

/* The number of GPUs. The host is always there, and is not counted. */
CUPOLA_API cupola_status cupola_device_count(size_t* out);

CUPOLA_API cupola_status cupola_device_get_info(const char* device, cupola_device_info* info);

/* `uses` is what a kernel can do with `type` on this device; `native_uses`, which may be null, is the part
   that the hardware has instructions for. */
CUPOLA_API cupola_status cupola_device_get_type_uses(const char* device, cupola_type type,
                                                     cupola_type_uses* uses, cupola_type_uses* native_uses);

#endif
