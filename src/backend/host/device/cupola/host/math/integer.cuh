// The integer intrinsics. Sums and products wrap, as on a GPU.
#pragma once

#include <cupola/vector_types.h>
#include <cupola/host/declare.cuh>

CUPOLA_BUILTIN int __popc(unsigned x) { return __builtin_popcount(x); }
CUPOLA_BUILTIN int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
CUPOLA_BUILTIN int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
CUPOLA_BUILTIN int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
CUPOLA_BUILTIN int __ffs(int x) { return __builtin_ffs(x); }
CUPOLA_BUILTIN int __ffsll(long long x) { return __builtin_ffsll(x); }

// The position of the set bit that is `offset` away, counting from the bit `base` itself, or all ones.
CUPOLA_BUILTIN unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  const int step = offset < 0 ? -1 : 1;
  for (unsigned bit = base; bit < 32; bit += step) {
    if ((mask >> bit & 1) != 0 && (offset -= step) == 0) return bit;
  }
  return ~0U;
}

CUPOLA_BUILTIN unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
CUPOLA_BUILTIN unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
CUPOLA_BUILTIN unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

CUPOLA_BUILTIN unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(x);
}
CUPOLA_BUILTIN unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

namespace cupola_host {

inline unsigned long long joined(unsigned long long high, unsigned low) { return high << 32 | low; }

// Field `index` of a word that is divided into fields of `bits` bits.
inline int field(unsigned word, int bits, int index, bool is_signed) {
  const unsigned at_top = word << (32 - bits * (index + 1));
  return is_signed ? static_cast<int>(at_top) >> (32 - bits) : at_top >> (32 - bits);
}

// Adds to `sum` the products of x's fields and y's bytes.
inline unsigned dot_product(unsigned x, int bits, unsigned y, unsigned sum, bool is_signed) {
  for (int i = 0; i < 32 / bits; ++i) sum += field(x, bits, i, is_signed) * field(y, 8, i, is_signed);
  return sum;
}

}  // namespace cupola_host

CUPOLA_BUILTIN unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= (cupola_host::joined(y, x) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

CUPOLA_BUILTIN unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return cupola_host::joined(high, low) << (shift < 32 ? shift : 32) >> 32;
}
CUPOLA_BUILTIN unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return cupola_host::joined(high, low) >> (shift < 32 ? shift : 32);
}
CUPOLA_BUILTIN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
CUPOLA_BUILTIN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

CUPOLA_BUILTIN int __mulhi(int x, int y) { return static_cast<long long>(x) * y >> 32; }
CUPOLA_BUILTIN unsigned __umulhi(unsigned x, unsigned y) {
  return static_cast<unsigned long long>(x) * y >> 32;
}
CUPOLA_BUILTIN long long __mul64hi(long long x, long long y) { return static_cast<__int128>(x) * y >> 64; }
CUPOLA_BUILTIN unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned __int128>(x) * y >> 64;
}
CUPOLA_BUILTIN unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
CUPOLA_BUILTIN int __mul24(int x, int y) {
  return static_cast<unsigned>(cupola_host::field(x, 24, 0, true)) * cupola_host::field(y, 24, 0, true);
}

CUPOLA_BUILTIN int __hadd(int x, int y) { return (0LL + x + y) >> 1; }
CUPOLA_BUILTIN int __rhadd(int x, int y) { return (1LL + x + y) >> 1; }
CUPOLA_BUILTIN unsigned __uhadd(unsigned x, unsigned y) { return (0LL + x + y) >> 1; }
CUPOLA_BUILTIN unsigned __urhadd(unsigned x, unsigned y) { return (1LL + x + y) >> 1; }

CUPOLA_BUILTIN unsigned __sad(int x, int y, unsigned sum) { return x > y ? sum + x - y : sum + y - x; }
CUPOLA_BUILTIN unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return x > y ? sum + x - y : sum + y - x;
}

#define CUPOLA_DOT_PRODUCT(name, bits, shift, Integer, Left, Right)                                  \
  CUPOLA_BUILTIN Integer name(Left x, Right y, Integer sum) {                                        \
    return cupola_host::dot_product(__builtin_bit_cast(unsigned, x), bits,                           \
                                    __builtin_bit_cast(unsigned, y) >> shift, sum, Integer(-1) < 0); \
  }
#define CUPOLA_DOT_PRODUCTS(Integer, Shorts, Bytes)            \
  CUPOLA_DOT_PRODUCT(__dp4a, 8, 0, Integer, Bytes, Bytes)      \
  CUPOLA_DOT_PRODUCT(__dp2a_lo, 16, 0, Integer, Shorts, Bytes) \
  CUPOLA_DOT_PRODUCT(__dp2a_hi, 16, 16, Integer, Shorts, Bytes)
CUPOLA_DOT_PRODUCTS(int, int, int)
CUPOLA_DOT_PRODUCTS(unsigned, unsigned, unsigned)
CUPOLA_DOT_PRODUCTS(int, short2, char4)
CUPOLA_DOT_PRODUCTS(unsigned, ushort2, uchar4)
#undef CUPOLA_DOT_PRODUCTS
#undef CUPOLA_DOT_PRODUCT
