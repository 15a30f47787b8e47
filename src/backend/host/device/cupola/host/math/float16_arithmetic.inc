// Arithmetic, comparisons and functions of a 16-bit float and its pair. See float16.inc.
// A float has over twice the digits of either format, so a sum, product, quotient or root that is rounded to
// float first still rounds correctly.

#define CUPOLA_WIDE CUPOLA_NAME(__, 2float)
#define CUPOLA_NARROW CUPOLA_NAME(__float2, )

// Each defines a function of one value, and its twin for pairs.
#define CUPOLA_UNARY(name, twin, ...)                           \
  CUPOLA_BUILTIN CUPOLA_ONE name(CUPOLA_ONE x) { return __VA_ARGS__; }  \
  CUPOLA_BUILTIN CUPOLA_TWO twin(CUPOLA_TWO x) { return {name(x.x), name(x.y)}; }
#define CUPOLA_BINARY(name, twin, ...)                                        \
  CUPOLA_BUILTIN CUPOLA_ONE name(CUPOLA_ONE x, CUPOLA_ONE y) { return __VA_ARGS__; }  \
  CUPOLA_BUILTIN CUPOLA_TWO twin(CUPOLA_TWO x, CUPOLA_TWO y) { return {name(x.x, y.x), name(x.y, y.y)}; }
#define CUPOLA_TERNARY(name, twin, ...)                                                     \
  CUPOLA_BUILTIN CUPOLA_ONE name(CUPOLA_ONE x, CUPOLA_ONE y, CUPOLA_ONE z) { return __VA_ARGS__; }  \
  CUPOLA_BUILTIN CUPOLA_TWO twin(CUPOLA_TWO x, CUPOLA_TWO y, CUPOLA_TWO z) {                        \
    return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)};                                      \
  }

CUPOLA_BUILTIN bool __hisnan(CUPOLA_ONE x) { return isnan(CUPOLA_WIDE(x)); }
CUPOLA_BUILTIN int __hisinf(CUPOLA_ONE x) { return isinf(CUPOLA_WIDE(x)) ? (CUPOLA_WIDE(x) < 0 ? -1 : 1) : 0; }
CUPOLA_BUILTIN CUPOLA_TWO __hisnan2(CUPOLA_TWO x) { return CUPOLA_NAME(__floats2, 2_rn)(__hisnan(x.x), __hisnan(x.y)); }

#define CUPOLA_SATURATED(...) CUPOLA_NARROW(__saturatef(CUPOLA_WIDE(__VA_ARGS__)))
#define CUPOLA_BASIC(name, sign)                                                  \
  CUPOLA_BINARY(name, name##2, CUPOLA_NARROW(CUPOLA_WIDE(x) sign CUPOLA_WIDE(y))) \
  CUPOLA_BINARY(name##_rn, name##2_rn, name(x, y))                                \
  CUPOLA_BINARY(name##_sat, name##2_sat, CUPOLA_SATURATED(name(x, y)))
CUPOLA_BASIC(__hadd, +)
CUPOLA_BASIC(__hsub, -)
CUPOLA_BASIC(__hmul, *)
CUPOLA_BINARY(__hdiv, __h2div, CUPOLA_NARROW(CUPOLA_WIDE(x) / CUPOLA_WIDE(y)))
CUPOLA_UNARY(__hneg, __hneg2, CUPOLA_NARROW(-CUPOLA_WIDE(x)))
CUPOLA_UNARY(__habs, __habs2, CUPOLA_NARROW(fabsf(CUPOLA_WIDE(x))))

#define CUPOLA_CHOICE(name, function)                                                    \
  CUPOLA_BINARY(name, name##2, CUPOLA_NARROW(function(CUPOLA_WIDE(x), CUPOLA_WIDE(y))))  \
  CUPOLA_BINARY(name##_nan, name##2_nan, __hisnan(x) || __hisnan(y) ? __hadd(x, y) : name(x, y))
CUPOLA_CHOICE(__hmin, fminf)
CUPOLA_CHOICE(__hmax, fmaxf)

CUPOLA_TERNARY(__hfma, __hfma2,
               CUPOLA_NAME(__double2, )(cupola_host::roundable_fma(CUPOLA_WIDE(x), CUPOLA_WIDE(y), CUPOLA_WIDE(z))))
CUPOLA_TERNARY(__hfma_sat, __hfma2_sat, CUPOLA_SATURATED(__hfma(x, y, z)))
CUPOLA_TERNARY(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(x, y, z), CUPOLA_NARROW(0)))

// x * y + z, of complex numbers.
CUPOLA_BUILTIN CUPOLA_TWO __hcmadd(CUPOLA_TWO x, CUPOLA_TWO y, CUPOLA_TWO z) {
  return {__hfma(__hneg(x.y), y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

// Of pairs, a comparison gives ones and zeros, a mask, or whether it holds for both.
#define CUPOLA_COMPARISON(name, both, ...)                                             \
  CUPOLA_BUILTIN bool name(CUPOLA_ONE x, CUPOLA_ONE y) { return __VA_ARGS__; }                 \
  CUPOLA_BUILTIN CUPOLA_TWO name##2(CUPOLA_TWO x, CUPOLA_TWO y) {                              \
    return CUPOLA_NAME(__floats2, 2_rn)(name(x.x, y.x), name(x.y, y.y));               \
  }                                                                                    \
  CUPOLA_BUILTIN unsigned name##2_mask(CUPOLA_TWO x, CUPOLA_TWO y) {                           \
    return (name(x.x, y.x) ? 0xffff : 0) | (name(x.y, y.y) ? 0xffff0000 : 0);          \
  }                                                                                    \
  CUPOLA_BUILTIN bool both##2(CUPOLA_TWO x, CUPOLA_TWO y) { return name(x.x, y.x) && name(x.y, y.y); }
// With a NaN, the plain one is false and the unordered one is true.
#define CUPOLA_RELATION(word, sign)                                                                         \
  CUPOLA_COMPARISON(__h##word, __hb##word, !__hisnan(x) && !__hisnan(y) && CUPOLA_WIDE(x) sign CUPOLA_WIDE(y)) \
  CUPOLA_COMPARISON(__h##word##u, __hb##word##u, __hisnan(x) || __hisnan(y) || __h##word(x, y))
CUPOLA_RELATION(eq, ==)
CUPOLA_RELATION(ne, !=)
CUPOLA_RELATION(lt, <)
CUPOLA_RELATION(le, <=)
CUPOLA_RELATION(gt, >)
CUPOLA_RELATION(ge, >=)

#define CUPOLA_FUNCTION(word) CUPOLA_UNARY(h##word, h2##word, CUPOLA_NARROW(word##f(CUPOLA_WIDE(x))))
// clang-format off
CUPOLA_FUNCTION(ceil) CUPOLA_FUNCTION(floor) CUPOLA_FUNCTION(trunc) CUPOLA_FUNCTION(rint)
CUPOLA_FUNCTION(exp)  CUPOLA_FUNCTION(exp2)  CUPOLA_FUNCTION(exp10)
CUPOLA_FUNCTION(log)  CUPOLA_FUNCTION(log2)  CUPOLA_FUNCTION(log10)
CUPOLA_FUNCTION(sin)  CUPOLA_FUNCTION(cos)   CUPOLA_FUNCTION(tanh)
CUPOLA_FUNCTION(sqrt) CUPOLA_FUNCTION(rsqrt)
// clang-format on
CUPOLA_UNARY(hrcp, h2rcp, CUPOLA_NARROW(1 / CUPOLA_WIDE(x)))
CUPOLA_UNARY(htanh_approx, h2tanh_approx, htanh(x))

CUPOLA_BUILTIN CUPOLA_ONE atomicAdd(CUPOLA_ONE* address, CUPOLA_ONE x) {
  return cupola_host::atomic_update(address, [=](CUPOLA_ONE old) { return __hadd(old, x); });
}
// As on a GPU, each element is atomic by itself.
CUPOLA_BUILTIN CUPOLA_TWO atomicAdd(CUPOLA_TWO* address, CUPOLA_TWO x) {
  return {atomicAdd(&address->x, x.x), atomicAdd(&address->y, x.y)};
}

#undef CUPOLA_FUNCTION
#undef CUPOLA_RELATION
#undef CUPOLA_COMPARISON
#undef CUPOLA_CHOICE
#undef CUPOLA_BASIC
#undef CUPOLA_SATURATED
#undef CUPOLA_TERNARY
#undef CUPOLA_BINARY
#undef CUPOLA_UNARY
#undef CUPOLA_NARROW
#undef CUPOLA_WIDE
