/* Compiling for a GPU with none at hand: to check a source, or to make a cubin ahead of time. It needs NVRTC,
 * and no driver. */
#ifndef CUPOLA_BINARY_H
#define CUPOLA_BINARY_H

#include <cupola/kernel.h>

typedef struct cupola_binary_s* cupola_binary;

typedef struct cupola_binary_info {
  size_t struct_size;
  const void* image; /* the cubin or the bundle, for cupola_module_load; lives as long as the handle */
  size_t image_size;
  const char* log; /* the compiler's warnings, or "" */
  size_t kernel_count;
  /* Such as "sm_90". A bundle may also have "compute_90" for PTX, and "host_x86_64_v3". */
  const char* const* targets;
  size_t target_count;
  const char* const* headers; /* the files that the sources may include, but for a toolkit's */
  size_t header_count;
} cupola_binary_info;

/* `architecture` is NVRTC's name for one, such as "sm_90" or "sm_90a". `options` may be null. */
CUPOLA_API cupola_status cupola_binary_compile(const char* architecture, const char* source,
                                               const cupola_compile_options* options, cupola_binary* out);
CUPOLA_API cupola_status cupola_binary_compile_file(const char* architecture, const char* path,
                                                    const cupola_compile_options* options,
                                                    cupola_binary* out);
CUPOLA_API cupola_status cupola_binary_release(cupola_binary binary);

CUPOLA_API cupola_status cupola_binary_get_info(cupola_binary binary, cupola_binary_info* info);

/* The kernels are sorted by name. The limits on threads and dynamic shared memory are a device's, and are 0
   here. A bundle gives only the name. */
CUPOLA_API cupola_status cupola_binary_get_kernel_info(cupola_binary binary, size_t index,
                                                       cupola_kernel_info* info);

/* A new handle, which the caller releases. Its offsets follow C's rules, as cupola_signature_parse's do. A
   kernel whose types the compiler cannot name gives CUPOLA_ERROR_UNSUPPORTED. */
CUPOLA_API cupola_status cupola_binary_get_kernel_signature(cupola_binary binary, size_t index,
                                                            cupola_signature* out);

#endif
