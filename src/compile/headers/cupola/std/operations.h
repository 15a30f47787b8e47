// The traits that say what can be done with a type.
#pragma once

#include <cupola/std/transformations.h>

// Defines the traits for construction and assignment of one kind: plain, trivial or nothrow.
#define _CUPOLA_OPERATIONS(__is, __builtin)                                                                \
  template <class _Tp, class... _Args>                                                                     \
  struct __is##_constructible : bool_constant<__builtin##_constructible(_Tp, _Args...)> {};                \
  template <class _Tp, class... _Args>                                                                     \
  constexpr bool __is##_constructible_v = __is##_constructible<_Tp, _Args...>::value;                      \
  template <class _Tp, class _Up>                                                                          \
  struct __is##_assignable : bool_constant<__builtin##_assignable(_Tp, _Up)> {};                           \
  template <class _Tp, class _Up>                                                                          \
  constexpr bool __is##_assignable_v = __is##_assignable<_Tp, _Up>::value;                                 \
  _CUPOLA_TRAIT(__is##_default_constructible, __is##_constructible<_Tp>::value);                           \
  _CUPOLA_TRAIT(__is##_copy_constructible,                                                                 \
                __is##_constructible<_Tp, add_lvalue_reference_t<const _Tp>>::value);                      \
  _CUPOLA_TRAIT(__is##_move_constructible, __is##_constructible<_Tp, add_rvalue_reference_t<_Tp>>::value); \
  _CUPOLA_TRAIT(__is##_copy_assignable,                                                                    \
                __is##_assignable<add_lvalue_reference_t<_Tp>, add_lvalue_reference_t<const _Tp>>::value); \
  _CUPOLA_TRAIT(__is##_move_assignable,                                                                    \
                __is##_assignable<add_lvalue_reference_t<_Tp>, add_rvalue_reference_t<_Tp>>::value)

namespace std {

_CUPOLA_OPERATIONS(is, __is);
_CUPOLA_OPERATIONS(is_trivially, __is_trivially);
_CUPOLA_OPERATIONS(is_nothrow, __is_nothrow);

// Naming the destructor of a reference or a function is a hard error, so only objects get that far.
template <class _Tp, bool = is_object<_Tp>::value, class = void>
struct _Destructor : is_reference<_Tp> {
  static constexpr bool __nothrow = is_reference<_Tp>::value;
};
template <class _Tp>
struct _Destructor<_Tp, true, decltype(declval<_Tp&>().~_Tp())> : true_type {
  static constexpr bool __nothrow = noexcept(declval<_Tp&>().~_Tp());
};
_CUPOLA_TRAIT(is_destructible,
              !is_unbounded_array<_Tp>::value && _Destructor<remove_all_extents_t<_Tp>>::value);
_CUPOLA_TRAIT(is_trivially_destructible, is_destructible<_Tp>::value&& __has_trivial_destructor(_Tp));
_CUPOLA_TRAIT(is_nothrow_destructible,
              is_destructible<_Tp>::value&& _Destructor<remove_all_extents_t<_Tp>>::__nothrow);

template <class _Base, class _Derived>
struct is_base_of : bool_constant<__is_base_of(_Base, _Derived)> {};
template <class _Base, class _Derived>
constexpr bool is_base_of_v = is_base_of<_Base, _Derived>::value;

// A parameter of array or function type would become a pointer, so the result type rules those out.
template <class _From, class _To, class = void>
struct _Converts : bool_constant<is_void<_From>::value && is_void<_To>::value> {};
template <class _From, class _To>
struct _Converts<_From, _To, void_t<_To (*)(), decltype(declval<void (&)(_To)>()(declval<_From>()))>>
    : true_type {};
template <class _From, class _To>
struct is_convertible : bool_constant<_Converts<_From, _To>::value> {};
template <class _From, class _To>
constexpr bool is_convertible_v = is_convertible<_From, _To>::value;

// For functions and function objects, and not for pointers to members.
template <class, class _Function, class... _Args>
struct _Call : false_type {
  struct _Result {};
};
template <class _Function, class... _Args>
struct _Call<void_t<decltype(declval<_Function>()(declval<_Args>()...))>, _Function, _Args...> : true_type {
  using _Result = type_identity<decltype(declval<_Function>()(declval<_Args>()...))>;
};

template <class _Function, class... _Args>
struct invoke_result : _Call<void, _Function, _Args...>::_Result {};
template <class _Function, class... _Args>
using invoke_result_t = typename invoke_result<_Function, _Args...>::type;

template <class>
struct result_of;
template <class _Function, class... _Args>
struct result_of<_Function(_Args...)> : invoke_result<_Function, _Args...> {};
template <class _Tp>
using result_of_t = typename result_of<_Tp>::type;

template <class _Function, class... _Args>
struct is_invocable : bool_constant<_Call<void, _Function, _Args...>::value> {};
template <class _Function, class... _Args>
constexpr bool is_invocable_v = is_invocable<_Function, _Args...>::value;

template <class _Result, class _Wanted, class = void>
struct _Returns : false_type {};
template <class _Result, class _Wanted>
struct _Returns<_Result, _Wanted, void_t<typename _Result::type>>
    : bool_constant<is_void<_Wanted>::value || is_convertible<typename _Result::type, _Wanted>::value> {};
template <class _Wanted, class _Function, class... _Args>
struct is_invocable_r : _Returns<invoke_result<_Function, _Args...>, _Wanted> {};
template <class _Wanted, class _Function, class... _Args>
constexpr bool is_invocable_r_v = is_invocable_r<_Wanted, _Function, _Args...>::value;

}  // namespace std

#undef _CUPOLA_OPERATIONS
