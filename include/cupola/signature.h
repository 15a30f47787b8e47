/* A kernel's parameters, which decide what a launch may pass. Nothing here needs a device. */
#ifndef CUPOLA_SIGNATURE_H
#define CUPOLA_SIGNATURE_H

#include <cupola/arg.h>

typedef struct cupola_signature_s* cupola_signature;

/* Where the types came from, which says how much a launch can check. */
typedef int32_t cupola_signature_origin;
enum {
  CUPOLA_SIGNATURE_COMPILER = 1,     /* the full C++ types */
  CUPOLA_SIGNATURE_MANGLED_NAME = 2, /* a precompiled C++ kernel: an enum or struct is known by size alone */
  CUPOLA_SIGNATURE_DECLARED = 3,     /* the caller's word */
  CUPOLA_SIGNATURE_SIZES = 4         /* no types: sizes are checked, and untyped constants are refused */
};

typedef int32_t cupola_param_kind;
enum {
  CUPOLA_PARAM_UNKNOWN = 0, /* only its size is known */
  CUPOLA_PARAM_SCALAR = 1,
  CUPOLA_PARAM_POINTER = 2,
  CUPOLA_PARAM_STRUCT = 3
};

typedef struct cupola_signature_info {
  size_t struct_size;
  const char* text; /* "saxpy(float, const float*, float*, int)" */
  size_t param_count;
  size_t size; /* of all the parameters, in bytes */
  cupola_signature_origin origin;
  uint32_t padding;
} cupola_signature_info;

typedef struct cupola_param_info {
  size_t struct_size;
  const char* text; /* "const float*", or "8 bytes" */
  size_t offset;
  size_t size;
  size_t alignment; /* 0 when it is not known */
  cupola_param_kind kind;
  cupola_type type;  /* a scalar's, or a pointer's elements'; none for a pointer that takes any slice */
  int32_t read_only; /* a pointer to const */
  uint32_t padding;
} cupola_param_info;

/* Lays out `types` by C's rules. They are written as "const u64*, f32, opaque<24, 8>": any name that
   cupola_type_parse takes, a CUDA vector or void, with `const` and `*`. */
CUPOLA_API cupola_status cupola_signature_parse(const char* types, cupola_signature* out);
CUPOLA_API cupola_status cupola_signature_release(cupola_signature signature);

CUPOLA_API cupola_status cupola_signature_get_info(cupola_signature signature, cupola_signature_info* info);

/* `index` counts from 0. */
CUPOLA_API cupola_status cupola_signature_get_param(cupola_signature signature, size_t index,
                                                    cupola_param_info* info);

/* Checks `args` as a launch does, and writes the bytes that the kernel would get, with zeros for padding:
   the signature's `size` in all, each parameter at its `offset`. For launching by other means, in which
   case cupola_buffer_access is yours to call. An array must be evaluated. */
CUPOLA_API cupola_status cupola_signature_pack(cupola_signature signature, const cupola_arg* args,
                                               size_t arg_count, void* destination, size_t capacity);

#endif
