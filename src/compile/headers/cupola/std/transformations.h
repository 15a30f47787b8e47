// The traits that make one type from others.
#pragma once

#include <cupola/std/categories.h>

#define _CUPOLA_TYPE_OF(__name) \
  template <class _Tp>          \
  using __name##_t = typename __name<_Tp>::type

// Defines a trait, and its _t form, from a type in _Tp.
#define _CUPOLA_TRANSFORM(__name, ...) \
  template <class _Tp>                 \
  struct __name {                      \
    using type = __VA_ARGS__;          \
  };                                   \
  _CUPOLA_TYPE_OF(__name)

namespace std {

template <class...>
struct _Void : type_identity<void> {};
template <class... _Types>
using void_t = typename _Void<_Types...>::type;

template <bool, class _Then, class>
struct conditional : type_identity<_Then> {};
template <class _Then, class _Else>
struct conditional<false, _Then, _Else> : type_identity<_Else> {};
template <bool _If, class _Then, class _Else>
using conditional_t = typename conditional<_If, _Then, _Else>::type;

_CUPOLA_TYPE_OF(type_identity);
_CUPOLA_TYPE_OF(remove_const);
_CUPOLA_TYPE_OF(remove_volatile);
_CUPOLA_TYPE_OF(remove_cv);
_CUPOLA_TRANSFORM(add_const, const _Tp);
_CUPOLA_TRANSFORM(add_volatile, volatile _Tp);
_CUPOLA_TRANSFORM(add_cv, const volatile _Tp);

_CUPOLA_TRANSFORM(remove_reference, _Tp);
template <class _Tp>
struct remove_reference<_Tp&> : type_identity<_Tp> {};
template <class _Tp>
struct remove_reference<_Tp&&> : type_identity<_Tp> {};
_CUPOLA_TRANSFORM(remove_cvref, remove_cv_t<remove_reference_t<_Tp>>);

template <class _Tp, class = void>
struct _References {
  using _Lvalue = _Tp;
  using _Rvalue = _Tp;
};
template <class _Tp>
struct _References<_Tp, void_t<_Tp&>> {
  using _Lvalue = _Tp&;
  using _Rvalue = _Tp&&;
};
_CUPOLA_TRANSFORM(add_lvalue_reference, typename _References<_Tp>::_Lvalue);
_CUPOLA_TRANSFORM(add_rvalue_reference, typename _References<_Tp>::_Rvalue);

template <class _Tp>
add_rvalue_reference_t<_Tp> declval() noexcept;

template <class _Tp, class = remove_cv_t<_Tp>>
struct _Pointee : type_identity<_Tp> {};
template <class _Tp, class _Up>
struct _Pointee<_Tp, _Up*> : type_identity<_Up> {};
_CUPOLA_TRANSFORM(remove_pointer, typename _Pointee<_Tp>::type);
_CUPOLA_TRANSFORM(add_pointer, remove_reference_t<_Tp>*);

_CUPOLA_TRANSFORM(remove_extent, _Tp);
template <class _Tp>
struct remove_extent<_Tp[]> : type_identity<_Tp> {};
template <class _Tp, size_t _Size>
struct remove_extent<_Tp[_Size]> : type_identity<_Tp> {};

template <class _Tp>
struct remove_all_extents
    : conditional_t<is_array<_Tp>::value, remove_all_extents<remove_extent_t<_Tp>>, type_identity<_Tp>> {};
_CUPOLA_TYPE_OF(remove_all_extents);

template <class _Tp>
using _Decayed = conditional_t<is_array<_Tp>::value || is_function<_Tp>::value,
                               add_pointer<remove_extent_t<_Tp>>, remove_cv<_Tp>>;
_CUPOLA_TRANSFORM(decay, typename _Decayed<remove_reference_t<_Tp>>::type);

template <class _Tp, bool = is_enum<_Tp>::value>
struct _Underlying {};
template <class _Tp>
struct _Underlying<_Tp, true> {
  using type = __underlying_type(_Tp);
};
template <class _Tp>
struct underlying_type : _Underlying<_Tp> {};
_CUPOLA_TYPE_OF(underlying_type);

template <class _Tp, class _First, class... _Rest>
struct _FirstOfSize
    : conditional_t<sizeof(_First) == sizeof(_Tp), type_identity<_First>, _FirstOfSize<_Tp, _Rest..., void>> {
};

// The one of the choices that has _Tp's rank, with _Tp's qualifiers. Only long long is not told by its size.
template <class _Tp, class _LongLong, class... _Others>
struct _OfSameRank {
  static_assert((is_integral<_Tp>::value && !_IsOneOf<_Tp, bool>::value) || is_enum<_Tp>::value,
                "only an integer or an enumeration has a signed and an unsigned form");
  using _Plain = conditional_t<_IsOneOf<_Tp, long long, unsigned long long>::value, _LongLong,
                               typename _FirstOfSize<_Tp, _Others...>::type>;
  using _Const = conditional_t<is_const<_Tp>::value, const _Plain, _Plain>;
  using type = conditional_t<is_volatile<_Tp>::value, volatile _Const, _Const>;
};
_CUPOLA_TRANSFORM(make_signed,
                  typename _OfSameRank<_Tp, long long, signed char, short, int, long, __int128>::type);
_CUPOLA_TRANSFORM(make_unsigned, typename _OfSameRank<_Tp, unsigned long long, unsigned char, unsigned short,
                                                      unsigned, unsigned long, unsigned __int128>::type);

template <class...>
struct common_type {};
template <class... _Types>
using common_type_t = typename common_type<_Types...>::type;

template <class _Tp, class _Up>
using _Either = decltype(false ? declval<_Tp>() : declval<_Up>());
template <class, class, class = void>
struct _CommonOfTwo {};
template <class _Tp, class _Up>
struct _CommonOfTwo<_Tp, _Up, void_t<_Either<_Tp, _Up>>> : decay<_Either<_Tp, _Up>> {};
template <class, class...>
struct _CommonOfMany {};
template <class _Tp, class _Up, class... _Rest>
struct _CommonOfMany<void_t<common_type_t<_Tp, _Up>>, _Tp, _Up, _Rest...>
    : common_type<common_type_t<_Tp, _Up>, _Rest...> {};

template <class _Tp>
struct common_type<_Tp> : common_type<_Tp, _Tp> {};
// Decaying first finds a source's own specializations.
template <class _Tp, class _Up>
struct common_type<_Tp, _Up>
    : conditional_t<is_same<_Tp, decay_t<_Tp>>::value && is_same<_Up, decay_t<_Up>>::value,
                    _CommonOfTwo<_Tp, _Up>, common_type<decay_t<_Tp>, decay_t<_Up>>> {};
template <class _Tp, class _Up, class _Vp, class... _Rest>
struct common_type<_Tp, _Up, _Vp, _Rest...> : _CommonOfMany<void, _Tp, _Up, _Vp, _Rest...> {};

template <size_t _Size, size_t _Alignment = alignof(max_align_t)>
struct aligned_storage {
  struct type {
    alignas(_Alignment) unsigned char __bytes[_Size];
  };
};
template <size_t _Size, size_t _Alignment = alignof(max_align_t)>
using aligned_storage_t = typename aligned_storage<_Size, _Alignment>::type;

}  // namespace std

#undef _CUPOLA_TRANSFORM
#undef _CUPOLA_TYPE_OF
