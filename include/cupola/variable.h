/* A module's __device__ and __constant__ variables. Each module has its own, even for one source. */
#ifndef CUPOLA_VARIABLE_H
#define CUPOLA_VARIABLE_H

#include <cupola/arg.h>
#include <cupola/module.h>

/* The variable as a slice of its own element type: opaque for a struct, u64 for a pointer, and u8 in a
   precompiled module or, on a GPU, for a struct with no name. It is read-only for a const variable, and valid
   while the module or a kernel of it lives. There is nothing to release. */
CUPOLA_API cupola_status cupola_module_get_variable(cupola_module module, const char* name,
                                                    cupola_slice* out);

/* Sets the variable in stream order, from `args`, which are checked as a launch's are: one argument for each
   element of an array, or the bytes of all of it. The module keeps the buffers of any slices alive until the
   variable is set again, and counts them as used by each launch of its kernels. */
CUPOLA_API cupola_status cupola_module_set_variable(cupola_stream stream, cupola_module module,
                                                    const char* name, const cupola_arg* args,
                                                    size_t arg_count);

#endif
