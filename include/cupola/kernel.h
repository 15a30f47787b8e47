#ifndef CUPOLA_KERNEL_H
#define CUPOLA_KERNEL_H

#include <cupola/module.h>
#include <cupola/signature.h>

typedef struct cupola_kernel_s* cupola_kernel;

/* The host knows no registers, static shared memory or local memory, and gives 0 for them. */
typedef struct cupola_kernel_info {
  size_t struct_size;
  const char* name;
  size_t max_threads_per_block;
  size_t max_dynamic_shared_bytes;
  size_t static_shared_bytes;
  size_t local_bytes; /* for each thread */
  size_t registers;   /* for each thread */
} cupola_kernel_info;

/* `name` is the one in the source, with or without extern "C". Where that fits several kernels, add the
   namespace, the template arguments or the parameters: "blas::scale<float>", "clear(int*)". A mangled
   name works too. In a module that was compiled from source and has no variable that can be written, a
   template is instantiated when it is first asked for. */
CUPOLA_API cupola_status cupola_module_get_kernel(cupola_module module, const char* name, cupola_kernel* out);

/* As cupola_module_get_kernel, for a precompiled kernel whose types the binary does not record. `types` is
   written as for cupola_signature_parse, is verified against what is known, and turns on every check. */
CUPOLA_API cupola_status cupola_module_declare_kernel(cupola_module module, const char* name,
                                                      const char* types, cupola_kernel* out);

CUPOLA_API cupola_status cupola_kernel_release(cupola_kernel kernel);

/* A new handle, which the caller releases. */
CUPOLA_API cupola_status cupola_kernel_get_signature(cupola_kernel kernel, cupola_signature* out);

CUPOLA_API cupola_status cupola_kernel_get_info(cupola_kernel kernel, cupola_kernel_info* info);

/* How many blocks of that size a multiprocessor holds at once. A cooperative grid may have this many for
 * each. */
CUPOLA_API cupola_status cupola_kernel_get_occupancy(cupola_kernel kernel, size_t threads_per_block,
                                                     size_t shared_bytes, size_t* blocks);

/* The block size that keeps the most threads resident. */
CUPOLA_API cupola_status cupola_kernel_suggest_block_size(cupola_kernel kernel, size_t shared_bytes,
                                                          size_t* threads_per_block);

#endif
