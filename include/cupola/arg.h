/* The arguments of a launch: a flat array of plain structs. Zero one, then set `kind` and its part of
 * `value`; the inline functions below do just that. */
#ifndef CUPOLA_ARG_H
#define CUPOLA_ARG_H

#include <cupola/slice.h>

typedef struct cupola_pack_s* cupola_pack;
typedef struct cupola_array_s* cupola_array;
typedef struct cupola_tensor_map_s* cupola_tensor_map;

typedef int32_t cupola_arg_kind;
enum {
  /* A value of `type`, in the first bytes of `value`. The type must be the parameter's. */
  CUPOLA_ARG_SCALAR = 1,
  /* Untyped constants, in `value.i64`, `value.u64` and `value.f64`. Each takes the parameter's type. An
     integer must fit, and a real never becomes an integer. */
  CUPOLA_ARG_INT = 2,
  CUPOLA_ARG_UINT = 3,
  CUPOLA_ARG_REAL = 4,
  /* `value.slice`, for a pointer. */
  CUPOLA_ARG_SLICE = 5,
  /* A device address or 0, in `value.u64`, for a pointer. Cupola cannot check what it points to. */
  CUPOLA_ARG_ADDRESS = 6,
  /* `value.bytes`, for any parameter of that size. */
  CUPOLA_ARG_BYTES = 7,
  /* One parameter, laid out by C's rules from the members that follow it in the array. Where the
     parameter's own members are known, each typed one must have their type. */
  CUPOLA_ARG_STRUCT = 8,
  /* The members that follow it, each as an argument of its own; inside a struct, an inline array. */
  CUPOLA_ARG_GROUP = 9,
  /* The present contents of `value.pack` (pack.h), as one parameter. */
  CUPOLA_ARG_PACK = 10,
  /* `value.array` (array.h), for a pointer. It must be contiguous, and is evaluated first. */
  CUPOLA_ARG_ARRAY = 11,
  /* What a function under jit gets for a float (jit.h). It is an operand of array operations only. */
  CUPOLA_ARG_JIT_PARAMETER = 12,
  /* An untyped complex constant, in `value.c128`. It takes the precision of its parameter or of the other
     operands. */
  CUPOLA_ARG_COMPLEX = 13,
  /* `value.tensor_map` (tensor_map.h), for a CUtensorMap. Its memory is tracked as a slice's is. */
  CUPOLA_ARG_TENSOR_MAP = 14
};

/* How deep structs and groups may nest. */
#define CUPOLA_MAX_ARG_DEPTH 32

typedef struct cupola_arg_bytes_value {
  const void* data;
  uint64_t size;
  uint64_t alignment; /* as a member of a struct; default 1 */
} cupola_arg_bytes_value;

typedef struct cupola_arg_members_value {
  uint64_t count;     /* direct members: a nested struct or group counts once */
  uint64_t alignment; /* a struct's alignas; default: its members' largest */
} cupola_arg_members_value;

typedef struct cupola_arg {
  cupola_arg_kind kind;
  cupola_type type;
  union {
    uint64_t words[5];
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    float c64[2];
    double c128[2];
    cupola_slice slice;
    cupola_arg_bytes_value bytes;
    cupola_arg_members_value members;
    cupola_pack pack;
    cupola_array array;
    cupola_tensor_map tensor_map;
  } value;
  uint64_t reserved[2];
} cupola_arg;
CUPOLA_ASSERT_SIZE(cupola_arg, 64);

/* Make a typed scalar of any type but an opaque one. An integer must lie within the type's range. A real
   rounds to a float type as in cupola_convert; for an integer type it must be whole, and fit. */
CUPOLA_API cupola_status cupola_scalar_from_int(cupola_type type, int64_t value, cupola_arg* out);
CUPOLA_API cupola_status cupola_scalar_from_uint(cupola_type type, uint64_t value, cupola_arg* out);
CUPOLA_API cupola_status cupola_scalar_from_real(cupola_type type, double value, cupola_arg* out);
CUPOLA_API cupola_status cupola_scalar_from_bool(cupola_type type, int32_t value, cupola_arg* out);

static inline cupola_arg cupola_arg_blank(cupola_arg_kind kind, cupola_type type) {
  cupola_arg arg = {kind, type, {{0, 0, 0, 0, 0}}, {0, 0}};
  return arg;
}

#define CUPOLA_DEFINE_ARG(name, c_type, kind, type, member) \
  static inline cupola_arg name(c_type value) {             \
    cupola_arg arg = cupola_arg_blank(kind, type);          \
    arg.value.member = value;                               \
    return arg;                                             \
  }
CUPOLA_DEFINE_ARG(cupola_arg_i8, int8_t, CUPOLA_ARG_SCALAR, CUPOLA_I8, i8)
CUPOLA_DEFINE_ARG(cupola_arg_i16, int16_t, CUPOLA_ARG_SCALAR, CUPOLA_I16, i16)
CUPOLA_DEFINE_ARG(cupola_arg_i32, int32_t, CUPOLA_ARG_SCALAR, CUPOLA_I32, i32)
CUPOLA_DEFINE_ARG(cupola_arg_i64, int64_t, CUPOLA_ARG_SCALAR, CUPOLA_I64, i64)
CUPOLA_DEFINE_ARG(cupola_arg_u8, uint8_t, CUPOLA_ARG_SCALAR, CUPOLA_U8, u8)
CUPOLA_DEFINE_ARG(cupola_arg_u16, uint16_t, CUPOLA_ARG_SCALAR, CUPOLA_U16, u16)
CUPOLA_DEFINE_ARG(cupola_arg_u32, uint32_t, CUPOLA_ARG_SCALAR, CUPOLA_U32, u32)
CUPOLA_DEFINE_ARG(cupola_arg_u64, uint64_t, CUPOLA_ARG_SCALAR, CUPOLA_U64, u64)
CUPOLA_DEFINE_ARG(cupola_arg_f32, float, CUPOLA_ARG_SCALAR, CUPOLA_F32, f32)
CUPOLA_DEFINE_ARG(cupola_arg_f64, double, CUPOLA_ARG_SCALAR, CUPOLA_F64, f64)
CUPOLA_DEFINE_ARG(cupola_arg_int, int64_t, CUPOLA_ARG_INT, CUPOLA_TYPE_NONE, i64)
CUPOLA_DEFINE_ARG(cupola_arg_uint, uint64_t, CUPOLA_ARG_UINT, CUPOLA_TYPE_NONE, u64)
CUPOLA_DEFINE_ARG(cupola_arg_real, double, CUPOLA_ARG_REAL, CUPOLA_TYPE_NONE, f64)
CUPOLA_DEFINE_ARG(cupola_arg_slice, cupola_slice, CUPOLA_ARG_SLICE, CUPOLA_TYPE_NONE, slice)
CUPOLA_DEFINE_ARG(cupola_arg_address, uint64_t, CUPOLA_ARG_ADDRESS, CUPOLA_TYPE_NONE, u64)
CUPOLA_DEFINE_ARG(cupola_arg_group, size_t, CUPOLA_ARG_GROUP, CUPOLA_TYPE_NONE, members.count)
CUPOLA_DEFINE_ARG(cupola_arg_pack, cupola_pack, CUPOLA_ARG_PACK, CUPOLA_TYPE_NONE, pack)
CUPOLA_DEFINE_ARG(cupola_arg_array, cupola_array, CUPOLA_ARG_ARRAY, CUPOLA_TYPE_NONE, array)
CUPOLA_DEFINE_ARG(cupola_arg_tensor_map, cupola_tensor_map, CUPOLA_ARG_TENSOR_MAP, CUPOLA_TYPE_NONE,
                  tensor_map)
#undef CUPOLA_DEFINE_ARG

static inline cupola_arg cupola_arg_bool(int value) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_SCALAR, CUPOLA_BOOL);
  arg.value.u8 = value ? 1 : 0;
  return arg;
}

static inline cupola_arg cupola_arg_c64(float real, float imaginary) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_SCALAR, CUPOLA_C64);
  arg.value.c64[0] = real;
  arg.value.c64[1] = imaginary;
  return arg;
}

static inline cupola_arg cupola_arg_c128(double real, double imaginary) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_SCALAR, CUPOLA_C128);
  arg.value.c128[0] = real;
  arg.value.c128[1] = imaginary;
  return arg;
}

static inline cupola_arg cupola_arg_complex(double real, double imaginary) {
  cupola_arg arg = cupola_arg_c128(real, imaginary);
  arg.kind = CUPOLA_ARG_COMPLEX;
  arg.type = CUPOLA_TYPE_NONE;
  return arg;
}

static inline cupola_arg cupola_arg_null(void) { return cupola_arg_address(0); }

static inline cupola_arg cupola_arg_bytes(const void* data, size_t size) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_BYTES, CUPOLA_TYPE_NONE);
  arg.value.bytes.data = data;
  arg.value.bytes.size = size;
  return arg;
}

static inline cupola_arg cupola_arg_struct(size_t member_count, size_t alignment) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_STRUCT, CUPOLA_TYPE_NONE);
  arg.value.members.count = member_count;
  arg.value.members.alignment = alignment;
  return arg;
}

#endif
