// The traits that say what kind of type a type is.
#pragma once

#include <cupola/std/arithmetic.h>

#include <cstddef>

// Defines a trait, and its _v form, from a constant expression in _Tp.
#define _CUPOLA_TRAIT(__name, ...)                 \
  template <class _Tp>                             \
  struct __name : bool_constant<(__VA_ARGS__)> {}; \
  _CUPOLA_VALUE_OF(__name)
#define _CUPOLA_VALUE_OF(__name) \
  template <class _Tp>           \
  constexpr auto __name##_v = __name<_Tp>::value

// Defines a trait that holds for the types of one pattern in _Tp.
#define _CUPOLA_PATTERN(__name, __pattern) \
  template <class>                         \
  struct __name : false_type {};           \
  template <class _Tp>                     \
  struct __name<__pattern> : true_type {}; \
  _CUPOLA_VALUE_OF(__name)

namespace std {

template <class _Tp, class _Up>
constexpr bool is_same_v = is_same<_Tp, _Up>::value;
_CUPOLA_VALUE_OF(is_integral);
_CUPOLA_VALUE_OF(is_floating_point);
_CUPOLA_VALUE_OF(is_arithmetic);

_CUPOLA_PATTERN(is_const, const _Tp);
_CUPOLA_PATTERN(is_volatile, volatile _Tp);
_CUPOLA_PATTERN(is_lvalue_reference, _Tp&);
_CUPOLA_PATTERN(is_rvalue_reference, _Tp&&);
_CUPOLA_PATTERN(is_unbounded_array, _Tp[]);
_CUPOLA_PATTERN(_IsPlainPointer, _Tp*);

template <class>
struct is_bounded_array : false_type {};
template <class _Tp, size_t _Size>
struct is_bounded_array<_Tp[_Size]> : true_type {};
_CUPOLA_VALUE_OF(is_bounded_array);

_CUPOLA_TRAIT(is_void, _IsOneOf<_Tp, void>::value);
_CUPOLA_TRAIT(is_null_pointer, _IsOneOf<_Tp, nullptr_t>::value);
_CUPOLA_TRAIT(is_array, is_bounded_array<_Tp>::value || is_unbounded_array<_Tp>::value);
_CUPOLA_TRAIT(is_pointer, _IsPlainPointer<typename remove_cv<_Tp>::type>::value);
_CUPOLA_TRAIT(is_reference, is_lvalue_reference<_Tp>::value || is_rvalue_reference<_Tp>::value);
// Only functions and references ignore const.
_CUPOLA_TRAIT(is_function, !is_const<const _Tp>::value && !is_reference<_Tp>::value);
_CUPOLA_TRAIT(is_enum, __is_enum(_Tp));
_CUPOLA_TRAIT(is_union, __is_union(_Tp));
_CUPOLA_TRAIT(is_class, __is_class(_Tp));

template <class>
struct _Member : false_type {
  using _Type = void;
};
template <class _Tp, class _Class>
struct _Member<_Tp _Class::*> : true_type {
  using _Type = _Tp;
};

_CUPOLA_TRAIT(is_member_pointer, _Member<typename remove_cv<_Tp>::type>::value);
_CUPOLA_TRAIT(is_member_function_pointer,
              is_function<typename _Member<typename remove_cv<_Tp>::type>::_Type>::value);
_CUPOLA_TRAIT(is_member_object_pointer,
              is_member_pointer<_Tp>::value && !is_member_function_pointer<_Tp>::value);

_CUPOLA_TRAIT(is_fundamental, is_arithmetic<_Tp>::value || _IsOneOf<_Tp, void, nullptr_t>::value);
_CUPOLA_TRAIT(is_compound, !is_fundamental<_Tp>::value);
_CUPOLA_TRAIT(is_object, is_const<const _Tp>::value && !is_void<_Tp>::value);
_CUPOLA_TRAIT(is_scalar,
              is_object<_Tp>::value && !is_array<_Tp>::value && !__is_class(_Tp) && !__is_union(_Tp));

template <class _Tp, bool = is_arithmetic<_Tp>::value>
struct _HasSign : false_type {};
template <class _Tp>
struct _HasSign<_Tp, true> : bool_constant<(_Tp(-1) < _Tp(1))> {};
_CUPOLA_TRAIT(is_signed, _HasSign<_Tp>::value);
_CUPOLA_TRAIT(is_unsigned, is_arithmetic<_Tp>::value && !_HasSign<_Tp>::value);

_CUPOLA_TRAIT(is_trivial, __is_trivial(_Tp));
_CUPOLA_TRAIT(is_trivially_copyable, __is_trivially_copyable(_Tp));
_CUPOLA_TRAIT(is_standard_layout, __is_standard_layout(_Tp));
_CUPOLA_TRAIT(is_pod, __is_pod(_Tp));
_CUPOLA_TRAIT(is_empty, __is_empty(_Tp));
_CUPOLA_TRAIT(is_polymorphic, __is_polymorphic(_Tp));
_CUPOLA_TRAIT(is_abstract, __is_abstract(_Tp));
_CUPOLA_TRAIT(is_final, __is_final(_Tp));
_CUPOLA_TRAIT(is_aggregate, __is_aggregate(_Tp));
_CUPOLA_TRAIT(has_virtual_destructor, __has_virtual_destructor(_Tp));
_CUPOLA_TRAIT(has_unique_object_representations, __has_unique_object_representations(_Tp));

template <class _Tp>
struct alignment_of : integral_constant<size_t, alignof(_Tp)> {};
_CUPOLA_VALUE_OF(alignment_of);

template <class>
struct rank : integral_constant<size_t, 0> {};
template <class _Tp>
struct rank<_Tp[]> : integral_constant<size_t, 1 + rank<_Tp>::value> {};
template <class _Tp, size_t _Size>
struct rank<_Tp[_Size]> : rank<_Tp[]> {};
_CUPOLA_VALUE_OF(rank);

template <class, unsigned = 0>
struct extent : integral_constant<size_t, 0> {};
template <class _Tp, unsigned _Axis>
struct extent<_Tp[], _Axis> : integral_constant<size_t, _Axis == 0 ? 0 : extent<_Tp, _Axis - 1>::value> {};
template <class _Tp, size_t _Size, unsigned _Axis>
struct extent<_Tp[_Size], _Axis>
    : integral_constant<size_t, _Axis == 0 ? _Size : extent<_Tp[], _Axis>::value> {};
template <class _Tp, unsigned _Axis = 0>
constexpr size_t extent_v = extent<_Tp, _Axis>::value;

}  // namespace std
