#ifndef CUPOLA_CPP_TYPES_HPP
#define CUPOLA_CPP_TYPES_HPP

#include <complex>
#include <cupola/cpp/handle.hpp>
#include <string>
#include <type_traits>

namespace cupola {
inline namespace cpp {

// A value of an element type that C++ lacks. It converts, and does no arithmetic.
template <cupola_type Type, class Bits>
struct Narrow {
  Bits bits;

  Narrow() = default;
  explicit Narrow(double value) : bits() { check(cupola_convert(Type, &bits, CUPOLA_F64, &value, 1)); }
  explicit operator float() const {
    float value = 0;
    check(cupola_convert(CUPOLA_F32, &value, Type, &bits, 1));
    return value;
  }
};

using e2m1 = Narrow<CUPOLA_E2M1, uint8_t>;
using e2m3 = Narrow<CUPOLA_E2M3, uint8_t>;
using e3m2 = Narrow<CUPOLA_E3M2, uint8_t>;
using e4m3 = Narrow<CUPOLA_E4M3, uint8_t>;
using e5m2 = Narrow<CUPOLA_E5M2, uint8_t>;
using ue8m0 = Narrow<CUPOLA_UE8M0, uint8_t>;
using f16 = Narrow<CUPOLA_F16, uint16_t>;
using bf16 = Narrow<CUPOLA_BF16, uint16_t>;
using flex32 = Narrow<CUPOLA_FLEX32, uint32_t>;
using tf32 = Narrow<CUPOLA_TF32, uint32_t>;

// Two e2m1 values, the first in the low bits. Buffers and slices of it count values, as in C.
struct e2m1x2 {
  uint8_t bits;
};

// The element type of a C++ type. Specialize it for a type of your own that is stored as one of Cupola's:
//   template <> struct cupola::ElementType<__half> : std::integral_constant<cupola_type, CUPOLA_F16> {};
// Any other trivially copyable type is opaque.
template <class T, class = void>
struct ElementType : std::integral_constant<cupola_type, CUPOLA_TYPE_NONE> {};

namespace internal {

template <cupola_type Type>
using Is = std::integral_constant<cupola_type, Type>;

template <class T>
constexpr cupola_type integer_type() {
  constexpr cupola_type kWidth = (sizeof(T) > 1 ? 1 : 0) + (sizeof(T) > 2 ? 1 : 0) + (sizeof(T) > 4 ? 1 : 0);
  return (std::is_signed_v<T> ? CUPOLA_I8 : CUPOLA_U8) + kWidth;
}

}  // namespace internal

template <class T>
struct ElementType<T, std::enable_if_t<std::is_integral_v<T> && sizeof(T) <= 8>>
    : internal::Is<internal::integer_type<T>()> {};
template <class T>
struct ElementType<T, std::enable_if_t<std::is_enum_v<T>>> : ElementType<std::underlying_type_t<T>> {};
template <>
struct ElementType<bool> : internal::Is<CUPOLA_BOOL> {};
template <>
struct ElementType<float> : internal::Is<CUPOLA_F32> {};
template <>
struct ElementType<double> : internal::Is<CUPOLA_F64> {};
template <>
struct ElementType<std::complex<float>> : internal::Is<CUPOLA_C64> {};
template <>
struct ElementType<std::complex<double>> : internal::Is<CUPOLA_C128> {};
template <cupola_type Type, class Bits>
struct ElementType<Narrow<Type, Bits>> : internal::Is<Type> {};
template <>
struct ElementType<e2m1x2> : internal::Is<CUPOLA_E2M1X2> {};

template <class T>
cupola_type type_of() {
  using Plain = std::remove_cv_t<T>;
  static_assert(std::is_trivially_copyable_v<Plain>, "a buffer's elements must be trivially copyable");
  if constexpr (ElementType<Plain>::value != CUPOLA_TYPE_NONE) {
    return ElementType<Plain>::value;
  } else {
    return internal::get<cupola_type>(cupola_type_opaque, sizeof(Plain), alignof(Plain));
  }
}

inline cupola_type_info type_info(cupola_type type) {
  return internal::get_info<cupola_type_info>(cupola_type_get_info, type);
}

inline cupola_type type_parse(const std::string& name) {
  return internal::get<cupola_type>(cupola_type_parse, name.c_str());
}

inline cupola_type type_promote(std::initializer_list<cupola_type> types) {
  return internal::get<cupola_type>(cupola_type_promote_all, types.begin(), types.size(), 0);
}
inline cupola_type type_promote(cupola_type a, cupola_type b) {
  return internal::get<cupola_type>(cupola_type_promote, a, b);
}

}  // namespace cpp
}  // namespace cupola

#endif
