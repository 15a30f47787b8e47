// The operators of a 16-bit float and its pair. See float16.inc.

#define CUPOLA_OPERATOR(Type, sign, function)                                                \
  inline Type operator sign(const Type& x, const Type& y) { return function(x, y); }         \
  inline Type& operator sign##=(Type& x, const Type& y) { return x = function(x, y); }
#define CUPOLA_STEP(Type, sign, function, unit)                         \
  inline Type& operator sign(Type& x) { return x = function(x, unit); } \
  inline Type operator sign(Type& x, int) {                             \
    const Type before = x;                                              \
    sign x;                                                             \
    return before;                                                      \
  }
#define CUPOLA_TEST(Type, sign, function) \
  inline bool operator sign(const Type& x, const Type& y) { return function(x, y); }
#define CUPOLA_OPERATORS(Type, two, both, quotient, unit)            \
  CUPOLA_OPERATOR(Type, +, __hadd##two)                              \
  CUPOLA_OPERATOR(Type, -, __hsub##two)                              \
  CUPOLA_OPERATOR(Type, *, __hmul##two)                              \
  CUPOLA_OPERATOR(Type, /, quotient)                                 \
  CUPOLA_STEP(Type, ++, __hadd##two, unit)                           \
  CUPOLA_STEP(Type, --, __hsub##two, unit)                           \
  CUPOLA_TEST(Type, ==, both##eq##two)                               \
  CUPOLA_TEST(Type, !=, both##neu##two)                              \
  CUPOLA_TEST(Type, <, both##lt##two)                                \
  CUPOLA_TEST(Type, <=, both##le##two)                               \
  CUPOLA_TEST(Type, >, both##gt##two)                                \
  CUPOLA_TEST(Type, >=, both##ge##two)                               \
  inline Type operator+(const Type& x) { return x; }                 \
  inline Type operator-(const Type& x) { return __hneg##two(x); }
#ifdef CUPOLA_ONE_HAS_OPERATORS
CUPOLA_OPERATORS(CUPOLA_ONE, , __h, __hdiv, CUPOLA_NAME(__float2, )(1))
#endif
#ifdef CUPOLA_TWO_HAS_OPERATORS
CUPOLA_OPERATORS(CUPOLA_TWO, 2, __hb, __h2div, CUPOLA_NAME(__float2, 2_rn)(1))
#endif

#undef CUPOLA_OPERATORS
#undef CUPOLA_TEST
#undef CUPOLA_STEP
#undef CUPOLA_OPERATOR
