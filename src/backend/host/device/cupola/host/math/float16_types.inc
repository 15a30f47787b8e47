// A 16-bit float and its pair: the types, their conversions and their shuffles. See float16.inc.

struct alignas(2) CUPOLA_ONE_RAW {
  unsigned short x;
};

struct alignas(4) CUPOLA_TWO_RAW {
  unsigned short x, y;
};

struct CUPOLA_OTHER;

struct alignas(2) CUPOLA_ONE {
  CUPOLA_ONE() = default;
  constexpr CUPOLA_ONE(const CUPOLA_ONE_RAW& raw) : __x(raw.x) {}
  operator CUPOLA_ONE_RAW() const { return {__x}; }
  operator CUPOLA_ONE_RAW() const volatile { return {__x}; }
  CUPOLA_ONE& operator=(const CUPOLA_ONE_RAW& raw) { return __x = raw.x, *this; }
  volatile CUPOLA_ONE& operator=(const CUPOLA_ONE_RAW& raw) volatile { return __x = raw.x, *this; }
  volatile CUPOLA_ONE& operator=(const volatile CUPOLA_ONE_RAW& raw) volatile { return __x = raw.x, *this; }

#ifdef CUPOLA_CONVERTS
  explicit inline CUPOLA_ONE(CUPOLA_OTHER other);

#define CUPOLA_FROM(Number) \
  CUPOLA_ONE(Number x) : __x(cupola_host::encode_rounded(CUPOLA_FORMAT, cupola_host::Rounding::rn, x)) {}
#define CUPOLA_ASSIGNED_FROM(Number) \
  CUPOLA_FROM(Number)                \
  CUPOLA_ONE& operator=(Number x) { return __x = CUPOLA_ONE(x).__x, *this; }
#define CUPOLA_TO(Integer) \
  operator Integer() const { return cupola_host::to_integer<Integer>(cupola_host::Rounding::rz, operator float(), 2); }
  // clang-format off
  CUPOLA_ASSIGNED_FROM(float)     CUPOLA_ASSIGNED_FROM(double)
  CUPOLA_ASSIGNED_FROM(short)     CUPOLA_ASSIGNED_FROM(unsigned short)
  CUPOLA_ASSIGNED_FROM(int)       CUPOLA_ASSIGNED_FROM(unsigned)
  CUPOLA_FROM(long)               CUPOLA_FROM(unsigned long)
  CUPOLA_ASSIGNED_FROM(long long) CUPOLA_ASSIGNED_FROM(unsigned long long)

  CUPOLA_TO(signed char) CUPOLA_TO(unsigned char) CUPOLA_TO(char)
  CUPOLA_TO(short)       CUPOLA_TO(unsigned short)
  CUPOLA_TO(int)         CUPOLA_TO(unsigned)
  CUPOLA_TO(long)        CUPOLA_TO(unsigned long)
  CUPOLA_TO(long long)   CUPOLA_TO(unsigned long long)
  // clang-format on
#undef CUPOLA_TO
#undef CUPOLA_ASSIGNED_FROM
#undef CUPOLA_FROM

  operator float() const { return cupola::minifloat::decode(CUPOLA_FORMAT, __x); }
  constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#endif

 protected:
  unsigned short __x;
};

struct alignas(4) CUPOLA_TWO {
  CUPOLA_ONE x, y;

  CUPOLA_TWO() = default;
  constexpr CUPOLA_TWO(const CUPOLA_ONE& x, const CUPOLA_ONE& y) : x(x), y(y) {}
  CUPOLA_TWO(const CUPOLA_TWO_RAW& raw) : x(CUPOLA_ONE_RAW{raw.x}), y(CUPOLA_ONE_RAW{raw.y}) {}
  operator CUPOLA_TWO_RAW() const { return __builtin_bit_cast(CUPOLA_TWO_RAW, *this); }
};

CUPOLA_BUILTIN unsigned short CUPOLA_NAME(__, _as_ushort)(CUPOLA_ONE x) { return __builtin_bit_cast(unsigned short, x); }
CUPOLA_BUILTIN short CUPOLA_NAME(__, _as_short)(CUPOLA_ONE x) { return __builtin_bit_cast(short, x); }
CUPOLA_BUILTIN CUPOLA_ONE CUPOLA_NAME(__ushort_as_, )(unsigned short x) { return CUPOLA_ONE_RAW{x}; }
CUPOLA_BUILTIN CUPOLA_ONE CUPOLA_NAME(__short_as_, )(short x) { return __builtin_bit_cast(CUPOLA_ONE, x); }

CUPOLA_BUILTIN float CUPOLA_NAME(__, 2float)(CUPOLA_ONE x) {
  return cupola::minifloat::decode(CUPOLA_FORMAT, CUPOLA_NAME(__, _as_ushort)(x));
}

#define CUPOLA_FROM(before, after, Number, mode)                                                   \
  CUPOLA_BUILTIN CUPOLA_ONE CUPOLA_NAME(before, after)(Number x) {                                         \
    return CUPOLA_ONE_RAW{cupola_host::encode_rounded(CUPOLA_FORMAT, cupola_host::Rounding::mode, x)}; \
  }
#define CUPOLA_TO(mode, after, Integer)                                                                 \
  CUPOLA_BUILTIN Integer CUPOLA_NAME(__, after##mode)(CUPOLA_ONE x) {                                      \
    return cupola_host::to_integer<Integer>(cupola_host::Rounding::mode, CUPOLA_NAME(__, 2float)(x), 2); \
  }
#define CUPOLA_FROM_ROUNDED(mode, before, Number) CUPOLA_FROM(before, _##mode, Number, mode)
// The names are pasted at once, since a user may have defined `uint` or `ll` as a macro.
#define CUPOLA_BOTH_WAYS(word, Integer)                          \
  CUPOLA_EACH_ROUNDING(CUPOLA_FROM_ROUNDED, __##word##2, Integer) \
  CUPOLA_EACH_ROUNDING(CUPOLA_TO, 2##word##_, Integer)
CUPOLA_FROM(__float2, , float, rn)
CUPOLA_FROM(__double2, , double, rn)
CUPOLA_EACH_ROUNDING(CUPOLA_FROM_ROUNDED, __float2, float)
CUPOLA_BOTH_WAYS(short, short)
CUPOLA_BOTH_WAYS(ushort, unsigned short)
CUPOLA_BOTH_WAYS(int, int)
CUPOLA_BOTH_WAYS(uint, unsigned)
CUPOLA_BOTH_WAYS(ll, long long)
CUPOLA_BOTH_WAYS(ull, unsigned long long)
CUPOLA_TO(rz, 2char_, signed char)
CUPOLA_TO(rz, 2uchar_, unsigned char)
#undef CUPOLA_BOTH_WAYS
#undef CUPOLA_FROM_ROUNDED
#undef CUPOLA_TO
#undef CUPOLA_FROM

CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(make_, 2)(CUPOLA_ONE x, CUPOLA_ONE y) { return {x, y}; }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__halves2, 2)(CUPOLA_ONE x, CUPOLA_ONE y) { return {x, y}; }
CUPOLA_BUILTIN CUPOLA_ONE CUPOLA_NAME(__low2, )(CUPOLA_TWO x) { return x.x; }
CUPOLA_BUILTIN CUPOLA_ONE CUPOLA_NAME(__high2, )(CUPOLA_TWO x) { return x.y; }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__low2, 2)(CUPOLA_TWO x) { return {x.x, x.x}; }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__high2, 2)(CUPOLA_TWO x) { return {x.y, x.y}; }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__lows2, 2)(CUPOLA_TWO x, CUPOLA_TWO y) { return {x.x, y.x}; }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__highs2, 2)(CUPOLA_TWO x, CUPOLA_TWO y) { return {x.y, y.y}; }
CUPOLA_BUILTIN CUPOLA_TWO __lowhigh2highlow(CUPOLA_TWO x) { return {x.y, x.x}; }

CUPOLA_BUILTIN float __low2float(CUPOLA_TWO x) { return CUPOLA_NAME(__, 2float)(x.x); }
CUPOLA_BUILTIN float __high2float(CUPOLA_TWO x) { return CUPOLA_NAME(__, 2float)(x.y); }
CUPOLA_BUILTIN float2 CUPOLA_NAME(__, 22float2)(CUPOLA_TWO x) { return {__low2float(x), __high2float(x)}; }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__floats2, 2_rn)(float x, float y) {
  return {CUPOLA_NAME(__float2, )(x), CUPOLA_NAME(__float2, )(y)};
}
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__float2, 2_rn)(float x) { return CUPOLA_NAME(__floats2, 2_rn)(x, x); }
CUPOLA_BUILTIN CUPOLA_TWO CUPOLA_NAME(__float22, 2_rn)(float2 x) { return CUPOLA_NAME(__floats2, 2_rn)(x.x, x.y); }

#define CUPOLA_SHUFFLE(name, Type, BitsType, Operand) \
  CUPOLA_BUILTIN Type name(unsigned mask, Type x, Operand operand, int width = warpSize) { \
    const unsigned moved = name(mask, unsigned{__builtin_bit_cast(BitsType, x)}, operand, width); \
    return __builtin_bit_cast(Type, static_cast<BitsType>(moved)); \
  }
#define CUPOLA_SHUFFLES(Type, BitsType) \
  CUPOLA_SHUFFLE(__shfl_sync, Type, BitsType, int) \
  CUPOLA_SHUFFLE(__shfl_up_sync, Type, BitsType, unsigned) \
  CUPOLA_SHUFFLE(__shfl_down_sync, Type, BitsType, unsigned) \
  CUPOLA_SHUFFLE(__shfl_xor_sync, Type, BitsType, int)
CUPOLA_SHUFFLES(CUPOLA_ONE, unsigned short)
CUPOLA_SHUFFLES(CUPOLA_TWO, unsigned)
#undef CUPOLA_SHUFFLES
#undef CUPOLA_SHUFFLE
