/* Element types. Nothing here needs a device. */
#ifndef CUPOLA_TYPE_H
#define CUPOLA_TYPE_H

#include <cupola/status.h>

/* One of the constants below, or an opaque type. Two types are the same when their values are equal. */
typedef int32_t cupola_type;
enum {
  CUPOLA_TYPE_NONE = 0,
  CUPOLA_E2M1 = 1, /* the 4- and 6-bit floats take one byte each, in its low bits */
  CUPOLA_E2M3 = 2,
  CUPOLA_E3M2 = 3,
  CUPOLA_E4M3 = 4,
  CUPOLA_E5M2 = 5,
  CUPOLA_UE8M0 = 6, /* a power of two: no sign and no zero */
  CUPOLA_F16 = 7,
  CUPOLA_BF16 = 8,
  CUPOLA_FLEX32 = 9, /* stored as f32; may be computed at lower precision */
  CUPOLA_F32 = 10,
  CUPOLA_TF32 = 11, /* stored as f32, with a 10-bit mantissa */
  CUPOLA_F64 = 12,
  CUPOLA_I8 = 13,
  CUPOLA_I16 = 14,
  CUPOLA_I32 = 15,
  CUPOLA_I64 = 16,
  CUPOLA_U8 = 17,
  CUPOLA_U16 = 18,
  CUPOLA_U32 = 19,
  CUPOLA_U64 = 20,
  CUPOLA_BOOL = 21,
  /* Two e2m1 values in a byte, the first in the low bits. Counts and offsets are in values, so even. */
  CUPOLA_E2M1X2 = 22,
  /* Complex numbers: the real part and then the imaginary one, as f32 or as f64. */
  CUPOLA_C64 = 23,
  CUPOLA_C128 = 24
};

typedef int32_t cupola_type_kind;
enum {
  CUPOLA_KIND_FLOAT = 1,
  CUPOLA_KIND_SIGNED = 2,
  CUPOLA_KIND_UNSIGNED = 3,
  CUPOLA_KIND_BOOL = 4,
  CUPOLA_KIND_OPAQUE = 5,
  CUPOLA_KIND_COMPLEX = 6
};

/* What kernels can do with a type: a set of these bits. */
typedef uint32_t cupola_type_uses;
enum {
  CUPOLA_USE_CONVERSION = 1,
  CUPOLA_USE_ARITHMETIC = 2,
  CUPOLA_USE_DOT_PRODUCT = 4,
  CUPOLA_USE_BUFFER = 8,
  CUPOLA_USE_ATOMIC_LOAD_STORE = 16,
  CUPOLA_USE_ATOMIC_ADD = 32,
  CUPOLA_USE_ATOMIC_MIN_MAX = 64
};

typedef struct cupola_type_info {
  size_t struct_size;
  char name[32]; /* "f16", or "opaque<32, 8>" */
  cupola_type_kind kind;
  uint32_t packing; /* the values in `size` bytes: 2 for e2m1x2, else 1 */
  size_t size;
  size_t bits;
  size_t alignment;
  /* Integers and bool; zero for other kinds. */
  int64_t integer_min;
  uint64_t integer_max;
  /* Floats, and the parts of complex numbers; zero for other kinds. */
  double lowest; /* finite */
  double highest;
  double smallest_normal;
  double smallest_positive;
  double epsilon; /* the step from 1 to the next value */
  int32_t has_infinity;
  int32_t has_nan;
} cupola_type_info;

CUPOLA_API cupola_status cupola_type_get_info(cupola_type type, cupola_type_info* info);

/* Takes Cupola's name ("f16", "opaque<32, 8>"), NumPy's ("float16") or CUDA's ("__half"). */
CUPOLA_API cupola_status cupola_type_parse(const char* name, cupola_type* out);

/* The type of a struct of your own. `size` is below 16 MiB and a multiple of `alignment`, which is a power
   of two up to 256. There is nothing to release. */
CUPOLA_API cupola_status cupola_type_opaque(size_t size, size_t alignment, cupola_type* out);

/* Converts `count` values in host memory, at any alignment. The two ranges may not overlap.
   To a float: rounds to nearest even (ue8m0 rounds up); past the largest value, a type of 8 bits or fewer
   saturates and a wider one gives infinity. To an integer: an integer wraps; a float truncates and
   saturates, and NaN gives 0. To bool: whether the value is not zero. A complex number that becomes any other
   loses its imaginary part. */
CUPOLA_API cupola_status cupola_convert(cupola_type to, void* destination, cupola_type from,
                                        const void* source, size_t count);

#endif
