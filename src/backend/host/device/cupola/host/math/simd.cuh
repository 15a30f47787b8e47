// The SIMD intrinsics, which treat a word as two halfwords or four bytes, and the DPX ones, which chain a
// minimum or a maximum to another operation.
#pragma once

#include <cupola/host/math/integer.cuh>
#include <cupola/host/math/min_max.cuh>

namespace cupola_host {

enum class FieldOp {
  add,
  sub,
  add_sat,
  sub_sat,
  distance,
  mean,
  rounded_mean,
  min,
  max,
  eq,
  ne,
  lt,
  le,
  gt,
  ge
};

// A comparison gives all ones or 0.
inline int on_field(FieldOp operation, int x, int y, int lowest, int highest) {
  switch (operation) {
    case FieldOp::add: return x + y;
    case FieldOp::sub: return x - y;
    case FieldOp::add_sat: return min(max(x + y, lowest), highest);
    case FieldOp::sub_sat: return min(max(x - y, lowest), highest);
    case FieldOp::distance: return abs(x - y);
    case FieldOp::mean: return (x + y) >> 1;
    case FieldOp::rounded_mean: return (x + y + (x + y >= 0)) >> 1;  // a half goes away from zero
    case FieldOp::min: return min(x, y);
    case FieldOp::max: return max(x, y);
    case FieldOp::eq: return -(x == y);
    case FieldOp::ne: return -(x != y);
    case FieldOp::lt: return -(x < y);
    case FieldOp::le: return -(x <= y);
    case FieldOp::gt: return -(x > y);
    default: return -(x >= y);
  }
}

inline unsigned on_fields(FieldOp operation, int count, bool is_signed, unsigned x, unsigned y) {
  const int bits = 32 / count;
  const unsigned mask = (1U << bits) - 1;
  const int lowest = is_signed ? -(1 << (bits - 1)) : 0;
  unsigned result = 0;
  for (int i = 0; i < count; ++i) {
    const int value = on_field(operation, field(x, bits, i, is_signed), field(y, bits, i, is_signed), lowest,
                               lowest + mask);
    result |= (value & mask) << bits * i;
  }
  return result;
}

inline unsigned sum_of_fields(int count, unsigned word) {
  return count == 2 ? (word >> 16) + (word & 0xffff) : dot_product(word, 8, 0x01010101, 0, false);
}

// Which halfwords of `x` are those of `chosen`.
inline unsigned tell_chosen(unsigned chosen, unsigned x, bool* high, bool* low) {
  *high = (chosen ^ x) >> 16 == 0;
  *low = (chosen ^ x) << 16 == 0;
  return chosen;
}

}  // namespace cupola_host

#define CUPOLA_FIELDS(name, operation, count, is_signed)                                    \
  CUPOLA_BUILTIN unsigned name##count(unsigned x, unsigned y) {                             \
    return cupola_host::on_fields(cupola_host::FieldOp::operation, count, is_signed, x, y); \
  }
#define CUPOLA_COMPARE(name, operation, count, is_signed)                      \
  CUPOLA_FIELDS(__vcmp##name, operation, count, is_signed)                     \
  CUPOLA_BUILTIN unsigned __vset##name##count(unsigned x, unsigned y) {        \
    return __vcmp##name##count(x, y) & (count == 2 ? 0x00010001 : 0x01010101); \
  }
#define CUPOLA_BY_SIGN(sign, count, is_signed)                               \
  CUPOLA_FIELDS(__vadd##sign##s, add_sat, count, is_signed)                  \
  CUPOLA_FIELDS(__vsub##sign##s, sub_sat, count, is_signed)                  \
  CUPOLA_FIELDS(__vabsdiff##sign, distance, count, is_signed)                \
  CUPOLA_FIELDS(__vavg##sign, rounded_mean, count, is_signed)                \
  CUPOLA_FIELDS(__vmin##sign, min, count, is_signed)                         \
  CUPOLA_FIELDS(__vmax##sign, max, count, is_signed)                         \
  CUPOLA_COMPARE(lt##sign, lt, count, is_signed)                             \
  CUPOLA_COMPARE(le##sign, le, count, is_signed)                             \
  CUPOLA_COMPARE(gt##sign, gt, count, is_signed)                             \
  CUPOLA_COMPARE(ge##sign, ge, count, is_signed)                             \
  CUPOLA_BUILTIN unsigned __vsad##sign##count(unsigned x, unsigned y) {      \
    return cupola_host::sum_of_fields(count, __vabsdiff##sign##count(x, y)); \
  }
#define CUPOLA_SIMD(count)                                                               \
  CUPOLA_BY_SIGN(s, count, true)                                                         \
  CUPOLA_BY_SIGN(u, count, false)                                                        \
  CUPOLA_FIELDS(__vadd, add, count, false)                                               \
  CUPOLA_FIELDS(__vsub, sub, count, false)                                               \
  CUPOLA_FIELDS(__vhaddu, mean, count, false)                                            \
  CUPOLA_COMPARE(eq, eq, count, false)                                                   \
  CUPOLA_COMPARE(ne, ne, count, false)                                                   \
  CUPOLA_BUILTIN unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }      \
  CUPOLA_BUILTIN unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }  \
  CUPOLA_BUILTIN unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(x, 0); } \
  CUPOLA_BUILTIN unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); }
CUPOLA_SIMD(2)
CUPOLA_SIMD(4)
#undef CUPOLA_SIMD
#undef CUPOLA_BY_SIGN
#undef CUPOLA_COMPARE
#undef CUPOLA_FIELDS

// `pick` is min or max.
#define CUPOLA_CHAINED(pick, suffix, Word, choose, sum)                                                  \
  CUPOLA_BUILTIN Word __vi##pick##3_##suffix(Word x, Word y, Word z) { return choose(choose(x, y), z); } \
  CUPOLA_BUILTIN Word __viadd##pick##_##suffix(Word x, Word y, Word z) { return choose(sum, z); }
#define CUPOLA_RELU(pick, suffix, Word, choose, larger)                                                \
  CUPOLA_BUILTIN Word __vi##pick##_##suffix##_relu(Word x, Word y) { return larger(choose(x, y), 0); } \
  CUPOLA_BUILTIN Word __vi##pick##3_##suffix##_relu(Word x, Word y, Word z) {                          \
    return larger(__vi##pick##3_##suffix(x, y, z), 0);                                                 \
  }                                                                                                    \
  CUPOLA_BUILTIN Word __viadd##pick##_##suffix##_relu(Word x, Word y, Word z) {                        \
    return larger(__viadd##pick##_##suffix(x, y, z), 0);                                               \
  }
#define CUPOLA_DPX_BY_SIGN(pick, sign, Word)                                                  \
  CUPOLA_CHAINED(pick, sign##32, Word, pick, static_cast<Word>(0U + x + y))                   \
  CUPOLA_CHAINED(pick, sign##16x2, unsigned, __v##pick##sign##2, __vadd2(x, y))               \
  CUPOLA_BUILTIN Word __vib##pick##_##sign##32(Word x, Word y, bool* is_x) {                  \
    *is_x = pick(x, y) == x;                                                                  \
    return pick(x, y);                                                                        \
  }                                                                                           \
  CUPOLA_BUILTIN unsigned __vib##pick##_##sign##16x2(unsigned x, unsigned y, bool* high_is_x, \
                                                     bool* low_is_x) {                        \
    return cupola_host::tell_chosen(__v##pick##sign##2(x, y), x, high_is_x, low_is_x);        \
  }
#define CUPOLA_DPX(pick)                 \
  CUPOLA_DPX_BY_SIGN(pick, s, int)       \
  CUPOLA_DPX_BY_SIGN(pick, u, unsigned)  \
  CUPOLA_RELU(pick, s32, int, pick, max) \
  CUPOLA_RELU(pick, s16x2, unsigned, __v##pick##s2, __vmaxs2)
CUPOLA_DPX(min)
CUPOLA_DPX(max)
#undef CUPOLA_DPX
#undef CUPOLA_DPX_BY_SIGN
#undef CUPOLA_RELU
#undef CUPOLA_CHAINED
