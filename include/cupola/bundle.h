/* A bundle is one file with a module's code for several devices, and its kernels' full signatures.
 * cupola_module_load takes one, and needs no compiler for it. Here it is a cupola_binary whose image is that
 * file. A target is a GPU's architecture, such as "sm_90", or "host". */
#ifndef CUPOLA_BUNDLE_H
#define CUPOLA_BUNDLE_H

#include <cupola/binary.h>

/* The newest architecture with no letter after its number also gives PTX, for later GPUs, unless there are
   sources to link. `options` may be null. */
CUPOLA_API cupola_status cupola_bundle_compile(const char* const* targets, size_t target_count,
                                               const char* source, const cupola_compile_options* options,
                                               cupola_binary* out);
CUPOLA_API cupola_status cupola_bundle_compile_file(const char* const* targets, size_t target_count,
                                                    const char* path, const cupola_compile_options* options,
                                                    cupola_binary* out);

/* The same for a module's source and options, with the templates that it has instantiated, and the choice
   of a tuned one (tune.h). */
CUPOLA_API cupola_status cupola_bundle_from_module(const char* const* targets, size_t target_count,
                                                   cupola_module module, cupola_binary* out);

/* Checks a bundle, to list what it has. It needs no device. */
CUPOLA_API cupola_status cupola_bundle_open(const void* image, size_t size, cupola_binary* out);

#endif
