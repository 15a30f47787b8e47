// Constant expressions, compiled once with the system's standard headers and again with the supplied ones.
// Each FACT must come out the same, and each static_assert must hold with both. fact.h has the rest.

// <stdint.h>. libcu++ redefines INT8_C and its kin as casts, so those are compared after promotion.
#define WIDTH(N)                                                                                      \
  FACT(std::int##N##_t(-1)); FACT(std::uint##N##_t(-1)); FACT(std::int_least##N##_t(-1));             \
  FACT(std::uint_least##N##_t(-1)); FACT(INT##N##_MIN); FACT(INT##N##_MAX); FACT(UINT##N##_MAX);      \
  FACT(INT_LEAST##N##_MIN); FACT(INT_LEAST##N##_MAX); FACT(UINT_LEAST##N##_MAX);                      \
  FACT(+INT##N##_C(1)); FACT(+UINT##N##_C(1));                                                        \
  static_assert(sizeof(std::int_fast##N##_t) * 8 >= N);                                               \
  static_assert(INT_FAST##N##_MIN == std::numeric_limits<std::int_fast##N##_t>::min());               \
  static_assert(INT_FAST##N##_MAX == std::numeric_limits<std::int_fast##N##_t>::max());               \
  static_assert(UINT_FAST##N##_MAX == std::numeric_limits<std::uint_fast##N##_t>::max())
WIDTH(8); WIDTH(16); WIDTH(32); WIDTH(64);
FACT(std::intptr_t(-1)); FACT(INTPTR_MIN); FACT(INTPTR_MAX); FACT(std::uintptr_t(-1)); FACT(UINTPTR_MAX);
FACT(std::intmax_t(-1)); FACT(INTMAX_MIN); FACT(INTMAX_MAX); FACT(INTMAX_C(1));
FACT(std::uintmax_t(-1)); FACT(UINTMAX_MAX); FACT(UINTMAX_C(1));
FACT(PTRDIFF_MIN); FACT(PTRDIFF_MAX); FACT(SIZE_MAX);
FACT(SIG_ATOMIC_MIN); FACT(SIG_ATOMIC_MAX); FACT(WINT_MIN); FACT(WINT_MAX);

// <limits.h>. Whether char has a sign depends on the compiler.
FACT(CHAR_BIT); FACT(MB_LEN_MAX); FACT(SCHAR_MIN); FACT(SCHAR_MAX); FACT(UCHAR_MAX);
FACT(SHRT_MIN); FACT(SHRT_MAX); FACT(USHRT_MAX); FACT(INT_MIN); FACT(INT_MAX); FACT(UINT_MAX);
FACT(LONG_MIN); FACT(LONG_MAX); FACT(ULONG_MAX); FACT(LLONG_MIN); FACT(LLONG_MAX); FACT(ULLONG_MAX);
static_assert(CHAR_MIN == std::numeric_limits<char>::min() && CHAR_MAX == std::numeric_limits<char>::max());

// <float.h>
#define FORMAT(F)                                                                                     \
  FACT(F##_MANT_DIG); FACT(F##_DIG); FACT(F##_DECIMAL_DIG); FACT(F##_MIN_EXP); FACT(F##_MAX_EXP);     \
  FACT(F##_MIN_10_EXP); FACT(F##_MAX_10_EXP); FACT(F##_HAS_SUBNORM); FACT(F##_TRUE_MIN);              \
  FACT(F##_MIN); FACT(F##_MAX); FACT(F##_EPSILON)
FORMAT(FLT); FORMAT(DBL); FACT(FLT_RADIX); FACT(FLT_EVAL_METHOD);

// <math.h>
FACT(INFINITY); FACT(NAN); FACT(HUGE_VALF); FACT(HUGE_VAL); FACT(MAXFLOAT);
FACT(M_E); FACT(M_LOG2E); FACT(M_LOG10E); FACT(M_LN2); FACT(M_LN10); FACT(M_SQRT2); FACT(M_SQRT1_2);
FACT(M_PI); FACT(M_PI_2); FACT(M_PI_4); FACT(M_1_PI); FACT(M_2_PI); FACT(M_2_SQRTPI);
FACT(FP_NAN); FACT(FP_INFINITE); FACT(FP_ZERO); FACT(FP_SUBNORMAL); FACT(FP_NORMAL);
FACT(std::float_t(1)); FACT(std::double_t(1));
FACT(decltype(std::sqrt(1.0F))(1)); FACT(decltype(std::sqrt(1))(1)); FACT(decltype(std::abs(1.0F))(1));
FACT(decltype(std::fmax(1.0F, 1.0))(1)); FACT(decltype(std::fma(1.0F, 1.0F, 1))(1));

// <stddef.h>, <stdlib.h>, <stdio.h>, <time.h> and <sys/types.h>
FACT(std::size_t(-1)); FACT(std::ptrdiff_t(-1)); FACT(ssize_t(-1)); FACT(std::time_t(-1));
FACT(ushort(-1)); FACT(uint(-1)); FACT(ulong(-1)); FACT(alignof(std::max_align_t));
FACT(EXIT_SUCCESS); FACT(EXIT_FAILURE); FACT(RAND_MAX); FACT(EOF); FACT(CLOCKS_PER_SEC);
FACT(offsetof(Plain, second));
FACT(std::to_integer<int>((~std::byte{0x0f} >> 1 | std::byte{1} << 2) ^ (std::byte{0x33} & std::byte{0x1e})));

// <limits>
#define LIMIT(T, member) FACT(std::numeric_limits<T>::member)
#define LIMITS(T)                                                                                     \
  LIMIT(T, is_specialized); LIMIT(T, is_signed); LIMIT(T, is_integer); LIMIT(T, is_exact);            \
  LIMIT(T, is_bounded); LIMIT(T, is_modulo); LIMIT(T, is_iec559); LIMIT(T, has_infinity);             \
  LIMIT(T, has_quiet_NaN); LIMIT(T, has_signaling_NaN); LIMIT(T, has_denorm + 0);                     \
  LIMIT(T, round_style + 0); LIMIT(T, radix); LIMIT(T, digits); LIMIT(T, digits10);                   \
  LIMIT(T, max_digits10); LIMIT(T, min_exponent); LIMIT(T, min_exponent10); LIMIT(T, max_exponent);   \
  LIMIT(T, max_exponent10); LIMIT(T, min()); LIMIT(T, max()); LIMIT(T, lowest());                     \
  LIMIT(T, epsilon()); LIMIT(T, round_error()); LIMIT(T, denorm_min()); LIMIT(T, infinity());         \
  LIMIT(T, quiet_NaN())
LIMITS(bool); LIMITS(signed char); LIMITS(unsigned char); LIMITS(char16_t); LIMITS(short);
LIMITS(unsigned short); LIMITS(int); LIMITS(unsigned); LIMITS(long); LIMITS(unsigned long);
LIMITS(long long); LIMITS(unsigned long long); LIMITS(float); LIMITS(double); LIMITS(const float);
LIMIT(Plain, is_specialized);

// <type_traits>
#define TRAIT(name) FACT(which_have<std::name>(AllTypes())); FACT(std::name##_v<int>); FACT(std::name##_v<Plain>)
#define CLASS_TRAIT(name) FACT(which_have<std::name>(CompleteTypes())); FACT(std::name##_v<Plain>)
#define OPERATIONS(is)                                                                                \
  CLASS_TRAIT(is##_default_constructible); CLASS_TRAIT(is##_copy_constructible);                      \
  CLASS_TRAIT(is##_move_constructible); CLASS_TRAIT(is##_copy_assignable);                            \
  CLASS_TRAIT(is##_move_assignable); TRAIT(is##_destructible);                                        \
  FACT(std::is##_constructible_v<Explicit, int>); FACT(std::is##_constructible_v<Plain, float*>);     \
  FACT(std::is##_assignable_v<int&, float>); FACT(std::is##_assignable_v<int, float>)
TRAIT(is_void); TRAIT(is_null_pointer); TRAIT(is_integral); TRAIT(is_floating_point); TRAIT(is_arithmetic);
TRAIT(is_array); TRAIT(is_bounded_array); TRAIT(is_unbounded_array); TRAIT(is_pointer); TRAIT(is_function);
TRAIT(is_reference); TRAIT(is_lvalue_reference); TRAIT(is_rvalue_reference); TRAIT(is_enum);
TRAIT(is_union); TRAIT(is_class); TRAIT(is_member_pointer); TRAIT(is_member_function_pointer);
TRAIT(is_member_object_pointer); TRAIT(is_fundamental); TRAIT(is_compound); TRAIT(is_object);
TRAIT(is_scalar); TRAIT(is_const); TRAIT(is_volatile); TRAIT(is_signed); TRAIT(is_unsigned);
CLASS_TRAIT(is_trivial); CLASS_TRAIT(is_trivially_copyable); CLASS_TRAIT(is_standard_layout);
CLASS_TRAIT(is_empty); CLASS_TRAIT(is_polymorphic); CLASS_TRAIT(is_abstract); CLASS_TRAIT(is_final);
CLASS_TRAIT(is_aggregate); CLASS_TRAIT(has_virtual_destructor);
OPERATIONS(is); OPERATIONS(is_trivially); OPERATIONS(is_nothrow);
FACT(std::has_unique_object_representations_v<int>); FACT(std::has_unique_object_representations_v<Plain>);
FACT(std::alignment_of_v<Plain>); FACT(std::rank_v<int[][3]>); FACT(std::rank_v<int>);
FACT(std::extent_v<int[2][3]>); FACT(std::extent_v<int[2][3], 1>); FACT(std::extent_v<int[][3]>);
FACT(std::is_base_of_v<Abstract, Final>); FACT(std::is_base_of_v<Final, Abstract>);
FACT(std::is_convertible_v<Final*, Abstract*>); FACT(std::is_convertible_v<int, Explicit>);
FACT(std::is_convertible_v<void, void>); FACT(std::is_convertible_v<int*, int[2]>);
FACT(std::is_invocable_v<float(int), short>); FACT(std::is_invocable_v<float(int), Plain>);
FACT(std::is_invocable_r_v<double, std::plus<>, int, int>); FACT(std::is_invocable_r_v<int*, int()>);
FACT(std::conjunction_v<>); FACT(std::conjunction_v<std::true_type, std::false_type, void>);
FACT(std::disjunction_v<>); FACT(std::disjunction_v<std::false_type, std::true_type, void>);
FACT(std::negation_v<std::true_type>); FACT(std::integral_constant<short, 7>()());
FACT(sizeof(std::aligned_storage_t<5, 4>)); FACT(alignof(std::aligned_storage_t<5, 4>));

#define GIVES(Result, ...) static_assert(std::is_same_v<Result, std::__VA_ARGS__>)
GIVES(volatile int, remove_const_t<const volatile int>); GIVES(const int, remove_volatile_t<const volatile int>);
GIVES(const int*, remove_cv_t<const int* const>); GIVES(const volatile int, add_cv_t<int>);
GIVES(int&, add_const_t<int&>); GIVES(volatile int, add_volatile_t<int>);
GIVES(const int, remove_reference_t<const int&&>); GIVES(int, remove_cvref_t<const int&>);
GIVES(void, add_lvalue_reference_t<void>); GIVES(int&, add_rvalue_reference_t<int&>);
GIVES(const int, remove_pointer_t<const int* const>); GIVES(int*, add_pointer_t<int&>);
GIVES(int[3], remove_extent_t<int[2][3]>); GIVES(int, remove_all_extents_t<int[][3]>);
GIVES(const int*, decay_t<const int (&)[2]>); GIVES(int (*)(), decay_t<int()>); GIVES(int, decay_t<const int&>);
GIVES(signed char, make_signed_t<char>); GIVES(long, make_signed_t<unsigned long>);
GIVES(const unsigned long long, make_unsigned_t<const long long>); GIVES(unsigned short, make_unsigned_t<Scoped>);
GIVES(short, underlying_type_t<Scoped>); GIVES(float, common_type_t<const int&, long, float>);
GIVES(Abstract*, common_type_t<Final*, Abstract*>); GIVES(float, invoke_result_t<float(int), short>);
GIVES(long, conditional_t<false, int, long>); GIVES(int, enable_if_t<true, int>); GIVES(void, void_t<int, long>);

// <utility>
static_assert(std::is_same_v<std::make_index_sequence<5>, std::index_sequence<0, 1, 2, 3, 4>>);
static_assert(std::is_same_v<std::make_integer_sequence<int, 0>, std::integer_sequence<int>>);
FACT(std::index_sequence_for<int, void>::size()); FACT(std::make_index_sequence<1000>::size());

// <bit>, whose constant expressions take another path than calls at run time do.
#define BITS(x)                                                                                       \
  FACT(std::popcount(x)); FACT(int(std::bit_width(x))); FACT(std::countl_zero(x));                    \
  FACT(std::countl_one(x)); FACT(std::countr_zero(x)); FACT(std::countr_one(x));                      \
  FACT(std::has_single_bit(x)); FACT(std::bit_floor(x)); FACT(std::rotl(x, 3)); FACT(std::rotr(x, 67))
BITS(0U); BITS(std::uint8_t(0xe3)); BITS(std::uint16_t(0x40)); BITS(0xfff0000000000100ULL);
FACT(std::bit_ceil(0U)); FACT(std::bit_ceil(65U)); FACT(std::bit_cast<unsigned>(-1.5F));
FACT(std::endian::native == std::endian::little);
