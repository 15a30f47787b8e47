// The part of <type_traits> that <math.h> and <limits> need, which is quick to compile.
#pragma once

namespace std {

template <class _Tp, _Tp _Value>
struct integral_constant {
  using value_type = _Tp;
  using type = integral_constant;
  static constexpr _Tp value = _Value;
  constexpr operator _Tp() const noexcept { return _Value; }
  constexpr _Tp operator()() const noexcept { return _Value; }
};

template <bool _Value>
using bool_constant = integral_constant<bool, _Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class _Tp>
struct type_identity {
  using type = _Tp;
};

template <bool, class = void>
struct enable_if {};
template <class _Tp>
struct enable_if<true, _Tp> : type_identity<_Tp> {};
template <bool _If, class _Tp = void>
using enable_if_t = typename enable_if<_If, _Tp>::type;

template <class, class>
struct is_same : false_type {};
template <class _Tp>
struct is_same<_Tp, _Tp> : true_type {};

template <class _Tp>
struct remove_const : type_identity<_Tp> {};
template <class _Tp>
struct remove_const<const _Tp> : type_identity<_Tp> {};
template <class _Tp>
struct remove_volatile : type_identity<_Tp> {};
template <class _Tp>
struct remove_volatile<volatile _Tp> : type_identity<_Tp> {};
template <class _Tp>
struct remove_cv : remove_const<typename remove_volatile<_Tp>::type> {};

// C++14 has no fold expressions.
template <bool...>
struct _Bools;
template <bool... _Values>
using _All = is_same<_Bools<true, _Values...>, _Bools<_Values..., true>>;

template <class _Tp, class... _Choices>
using _IsOneOf = bool_constant<!_All<!is_same<typename remove_cv<_Tp>::type, _Choices>::value...>::value>;

template <class _Tp>
struct is_integral : _IsOneOf<_Tp, bool, char, wchar_t, char16_t, char32_t,
#ifdef __cpp_char8_t
                              char8_t,
#endif
                              signed char, unsigned char, short, unsigned short, int, unsigned, long,
                              unsigned long, long long, unsigned long long, __int128, unsigned __int128> {
};
template <class _Tp>
struct is_floating_point : _IsOneOf<_Tp, float, double, long double> {};
template <class _Tp>
struct is_arithmetic : bool_constant<is_integral<_Tp>::value || is_floating_point<_Tp>::value> {};

}  // namespace std
