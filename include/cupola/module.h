/* A module is compiled code, loaded on a device. */
#ifndef CUPOLA_MODULE_H
#define CUPOLA_MODULE_H

#include <cupola/context.h>

typedef struct cupola_module_s* cupola_module;

/* Makes `name` a type in the source. */
typedef struct cupola_type_binding {
  const char* name;
  cupola_type type;
  cupola_type_uses uses; /* what the source does with it, checked against the device; default: nothing */
} cupola_type_binding;
CUPOLA_ASSERT_SIZE(cupola_type_binding, 16);

/* A header in memory, which `#include "name"` and `#include <name>` find before any file. */
typedef struct cupola_header {
  const char* name; /* a relative path with no "." or ".." part */
  const char* text;
} cupola_header;
CUPOLA_ASSERT_SIZE(cupola_header, 16);

/* Another source of the same module. */
typedef struct cupola_source {
  const char* name; /* what messages call it */
  const char* text; /* null to read the file `name` */
} cupola_source;
CUPOLA_ASSERT_SIZE(cupola_source, 16);

typedef struct cupola_compile_options {
  size_t struct_size;
  /* What messages call the source. Default: the file's name, or "kernel.cu". */
  const char* name;
  /* -D, -U, -I, -std= (default c++17) and NVRTC's other flags, with one meaning on both back ends. */
  const char* const* flags;
  size_t flag_count;
  /* Kernel templates to instantiate, such as "scale<float>". */
  const char* const* instantiations;
  size_t instantiation_count;
  const cupola_type_binding* types;
  size_t type_count;
  /* Searched in order, after the source file's own folder and before any -I. */
  const char* const* include_paths;
  size_t include_path_count;
  const cupola_header* headers;
  size_t header_count;
  /* Each is compiled by itself, with these options but the name and the instantiations. All are then linked,
     and share their device functions and variables. With the flag -dlto, a GPU's link optimizes them. */
  const cupola_source* links;
  size_t link_count;
} cupola_compile_options;

/* Compiles CUDA C++ and loads it. `options` may be null. */
CUPOLA_API cupola_status cupola_module_compile(cupola_context context, const char* source,
                                               const cupola_compile_options* options, cupola_module* out);
CUPOLA_API cupola_status cupola_module_compile_file(cupola_context context, const char* path,
                                                    const cupola_compile_options* options,
                                                    cupola_module* out);

/* Loads a bundle (bundle.h); or on a GPU, PTX, a cubin or a fatbin. PTX need not end with a zero. */
CUPOLA_API cupola_status cupola_module_load(cupola_context context, const void* image, size_t size,
                                            cupola_module* out);
CUPOLA_API cupola_status cupola_module_load_file(cupola_context context, const char* path,
                                                 cupola_module* out);

/* Its kernels and its queued launches go on working. */
CUPOLA_API cupola_status cupola_module_release(cupola_module module);

/* The compiler's warnings, or "". */
CUPOLA_API cupola_status cupola_module_get_log(cupola_module module, const char** out);

/* The kernels, sorted by name. cupola_module_get_kernel takes each of these names. */
CUPOLA_API cupola_status cupola_module_get_kernel_count(cupola_module module, size_t* out);
CUPOLA_API cupola_status cupola_module_get_kernel_name(cupola_module module, size_t index, const char** out);

/* The type that `name` stands for: a type variable's binding ("T"), or else a type's own name ("f16"). */
CUPOLA_API cupola_status cupola_module_resolve_type(cupola_module module, const char* name, cupola_type* out);

#endif
