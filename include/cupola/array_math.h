/* Arithmetic on arrays of bool, integers, f16, bf16, f32 and f64. Names, broadcasting and type promotion are
 * the Array API standard's, and NumPy 2's where that is silent. */
#ifndef CUPOLA_ARRAY_MATH_H
#define CUPOLA_ARRAY_MATH_H

#include <cupola/array.h>

typedef int32_t cupola_op;
enum {
  /* One operand. */
  CUPOLA_OP_ABS = 1,
  CUPOLA_OP_NEGATIVE = 2,
  CUPOLA_OP_POSITIVE = 3,
  CUPOLA_OP_SIGN = 4,
  CUPOLA_OP_SQUARE = 5,
  CUPOLA_OP_SQRT = 6,
  CUPOLA_OP_EXP = 7,
  CUPOLA_OP_EXPM1 = 8,
  CUPOLA_OP_LOG = 9,
  CUPOLA_OP_LOG1P = 10,
  CUPOLA_OP_LOG2 = 11,
  CUPOLA_OP_LOG10 = 12,
  CUPOLA_OP_FLOOR = 13,
  CUPOLA_OP_CEIL = 14,
  CUPOLA_OP_ROUND = 15, /* a tie goes to the even neighbour */
  CUPOLA_OP_TRUNC = 16,
  CUPOLA_OP_SIN = 17,
  CUPOLA_OP_COS = 18,
  CUPOLA_OP_TAN = 19,
  CUPOLA_OP_ASIN = 20,
  CUPOLA_OP_ACOS = 21,
  CUPOLA_OP_ATAN = 22,
  CUPOLA_OP_SINH = 23,
  CUPOLA_OP_COSH = 24,
  CUPOLA_OP_TANH = 25,
  CUPOLA_OP_ASINH = 26,
  CUPOLA_OP_ACOSH = 27,
  CUPOLA_OP_ATANH = 28,
  CUPOLA_OP_ISNAN = 29,
  CUPOLA_OP_ISINF = 30,
  CUPOLA_OP_ISFINITE = 31,
  CUPOLA_OP_LOGICAL_NOT = 32,
  CUPOLA_OP_BITWISE_INVERT = 33,
  CUPOLA_OP_SIGNBIT = 34,
  CUPOLA_OP_RECIPROCAL = 35,

  /* Two. Integers wrap around, and dividing one by zero gives 0. */
  CUPOLA_OP_ADD = 101,
  CUPOLA_OP_SUBTRACT = 102,
  CUPOLA_OP_MULTIPLY = 103,
  CUPOLA_OP_DIVIDE = 104,
  CUPOLA_OP_FLOOR_DIVIDE = 105,
  CUPOLA_OP_REMAINDER = 106, /* has the divisor's sign */
  CUPOLA_OP_POW = 107,
  CUPOLA_OP_LOG_BASE = 108, /* the logarithm of the first, to the second as its base */
  CUPOLA_OP_ATAN2 = 109,
  CUPOLA_OP_MINIMUM = 110, /* NaN if either is */
  CUPOLA_OP_MAXIMUM = 111,
  CUPOLA_OP_EQUAL = 112,
  CUPOLA_OP_NOT_EQUAL = 113,
  CUPOLA_OP_LESS = 114,
  CUPOLA_OP_LESS_EQUAL = 115,
  CUPOLA_OP_GREATER = 116,
  CUPOLA_OP_GREATER_EQUAL = 117,
  CUPOLA_OP_LOGICAL_AND = 118,
  CUPOLA_OP_LOGICAL_OR = 119,
  CUPOLA_OP_LOGICAL_XOR = 120,
  CUPOLA_OP_BITWISE_AND = 121,
  CUPOLA_OP_BITWISE_OR = 122,
  CUPOLA_OP_BITWISE_XOR = 123,
  CUPOLA_OP_BITWISE_LEFT_SHIFT = 124, /* a count past the width, or below zero, shifts every bit out */
  CUPOLA_OP_BITWISE_RIGHT_SHIFT = 125,
  CUPOLA_OP_HYPOT = 126,
  CUPOLA_OP_COPYSIGN = 127,
  CUPOLA_OP_LOGADDEXP = 128,

  /* Three. */
  CUPOLA_OP_WHERE = 201, /* a condition, and the values for true and for false */
  CUPOLA_OP_CLIP = 202   /* a value, its lower bound and its upper bound */
};

/* An operand is an array, a typed scalar, or an untyped constant. A constant takes the other operands' type,
   as a Python number does in NumPy. */
CUPOLA_API cupola_status cupola_array_apply(cupola_stream stream, cupola_op op, const cupola_arg* operands,
                                            size_t count, cupola_array* out);

static inline cupola_status cupola_array_unary(cupola_stream stream, cupola_op op, cupola_array operand,
                                               cupola_array* out) {
  const cupola_arg arg = cupola_arg_array(operand);
  return cupola_array_apply(stream, op, &arg, 1, out);
}

static inline cupola_status cupola_array_binary(cupola_stream stream, cupola_op op, cupola_arg lhs,
                                                cupola_arg rhs, cupola_array* out) {
  const cupola_arg args[2] = {lhs, rhs};
  return cupola_array_apply(stream, op, args, 2, out);
}

/* target = op(target, operand), in place. The result may not be of a higher kind than the target, in the
   order bool, unsigned, signed, float. */
CUPOLA_API cupola_status cupola_array_update(cupola_stream stream, cupola_op op, cupola_array target,
                                             const cupola_arg* operand);

/* A contiguous copy, converted as by cupola_convert. It takes the narrower floats too. */
CUPOLA_API cupola_status cupola_array_astype(cupola_stream stream, cupola_array array, cupola_type type,
                                             cupola_array* out);

/* An element operation of your own, which fuses like the others. It belongs to no device. */
typedef struct cupola_custom_op_s* cupola_custom_op;

/* `body` is the CUDA body of a function of `n`, or of `lhs` and `rhs` if `operand_count` is 2. It sees the
   floats that are narrower than f32 as `float`. `name` is only for messages. */
CUPOLA_API cupola_status cupola_custom_op_create(const char* name, size_t operand_count, cupola_type input,
                                                 cupola_type output, const char* body, cupola_custom_op* out);
CUPOLA_API cupola_status cupola_custom_op_release(cupola_custom_op op);

/* Each operand's type must promote to the operation's input type. A body that does not compile fails here. */
CUPOLA_API cupola_status cupola_array_apply_custom(cupola_stream stream, cupola_custom_op op,
                                                   const cupola_arg* operands, size_t count,
                                                   cupola_array* out);

typedef int32_t cupola_reduction;
enum {
  CUPOLA_REDUCE_SUM = 1,
  CUPOLA_REDUCE_PROD = 2,
  CUPOLA_REDUCE_MIN = 3, /* NaN if any element is; an error over no elements */
  CUPOLA_REDUCE_MAX = 4,
  CUPOLA_REDUCE_MEAN = 5,
  CUPOLA_REDUCE_VAR = 6,
  CUPOLA_REDUCE_STD = 7,
  CUPOLA_REDUCE_ALL = 8,
  CUPOLA_REDUCE_ANY = 9,
  /* The first NaN, else the first of the best, as an i64 row-major position within the reduced axes. */
  CUPOLA_REDUCE_ARGMIN = 10,
  CUPOLA_REDUCE_ARGMAX = 11
};

typedef struct cupola_reduce_options {
  size_t struct_size;
  const int32_t* axes; /* default: all of them */
  size_t axis_count;
  int32_t keepdims;  /* the reduced axes stay, with size 1 */
  cupola_type type;  /* for sum, prod, mean, var and std, the result's; default: NumPy's */
  double correction; /* var and std divide by the count minus this */
} cupola_reduce_options;

/* `options` may be null. A float sum is as accurate as a pairwise one, and the same on each run. */
CUPOLA_API cupola_status cupola_array_reduce(cupola_stream stream, cupola_reduction reduction,
                                             cupola_array array, const cupola_reduce_options* options,
                                             cupola_array* out);

/* `type` may be CUPOLA_TYPE_NONE, for that of a sum. With `include_initial`, a zero comes first. */
CUPOLA_API cupola_status cupola_array_cumulative_sum(cupola_stream stream, cupola_array array, int32_t axis,
                                                     cupola_type type, int32_t include_initial,
                                                     cupola_array* out);

/* The same for a running CUPOLA_REDUCE_SUM, _PROD, _MIN or _MAX. A product starts with a one. The last two
   take no `type`, and have no initial value. */
CUPOLA_API cupola_status cupola_array_accumulate(cupola_stream stream, cupola_reduction reduction,
                                                 cupola_array array, int32_t axis, cupola_type type,
                                                 int32_t include_initial, cupola_array* out);

/* Each element minus the one before it along `axis`, `order` times over. */
CUPOLA_API cupola_status cupola_array_diff(cupola_stream stream, cupola_array array, int32_t axis,
                                           int64_t order, cupola_array* out);

/* The last two axes are matrices, and the others broadcast. A vector is a row on the left, and a column on
   the right. */
CUPOLA_API cupola_status cupola_array_matmul(cupola_stream stream, cupola_array lhs, cupola_array rhs,
                                             cupola_array* out);

#endif
