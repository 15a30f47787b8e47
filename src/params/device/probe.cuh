// Makes the compiler spell out a kernel's parameters. The mangled name of
// cupola_probe<decltype(cupola_probing::of_kernel(&kernel))> holds their types, then one word of layout
// for each, then one word for what each points to. params/probe.cpp reads it.
#pragma once

namespace cupola_probing {

using Word = unsigned long long;

enum Category : Word { kOther, kFloat, kSigned, kUnsigned, kBool, kPlainChar };

constexpr int kAlignmentShift = 40;  // the size is below it
constexpr int kCategoryShift = 56;
constexpr int kPointerShift = 60;
constexpr int kConstShift = 61;

#ifndef CUPOLA_PROBE_FORMAT_ONLY

template <Word Value>
struct word {
  static constexpr Word value = Value;
};

template <class T, bool = __is_enum(T)>
struct category : word<kOther> {};
template <class T>
struct category<T, true> : category<__underlying_type(T)> {};

// clang-format off
template <> struct category<float> : word<kFloat> {};
template <> struct category<double> : word<kFloat> {};
template <> struct category<bool> : word<kBool> {};
template <> struct category<char> : word<kPlainChar> {};
template <> struct category<signed char> : word<kSigned> {};
template <> struct category<short> : word<kSigned> {};
template <> struct category<int> : word<kSigned> {};
template <> struct category<long> : word<kSigned> {};
template <> struct category<long long> : word<kSigned> {};
template <> struct category<wchar_t> : word<kSigned> {};
template <> struct category<unsigned char> : word<kUnsigned> {};
template <> struct category<unsigned short> : word<kUnsigned> {};
template <> struct category<unsigned> : word<kUnsigned> {};
template <> struct category<unsigned long> : word<kUnsigned> {};
template <> struct category<unsigned long long> : word<kUnsigned> {};
template <> struct category<char16_t> : word<kUnsigned> {};
template <> struct category<char32_t> : word<kUnsigned> {};

// Zero for void, a function, or a class that is only declared.
template <class T, class = void> struct object : word<0> {};
template <class T> struct object<T, decltype(void(sizeof(T[1])))>
    : word<sizeof(T) | Word{alignof(T)} << kAlignmentShift | category<T>::value << kCategoryShift> {};

template <class T> struct unqualified : object<T> {};
template <class T> struct unqualified<const T> : word<unqualified<T>::value | Word{1} << kConstShift> {};
template <class T> struct unqualified<volatile T> : unqualified<T> {};
template <class T> struct unqualified<const volatile T> : unqualified<const T> {};

template <class T> struct element_of { using type = T; };
template <class T, unsigned long N> struct element_of<T[N]> : element_of<T> {};
template <class T> struct element_of<T[]> : element_of<T> {};

template <class T> struct parameter : object<T> { using pointee = word<0>; };
template <class T> struct parameter<T*> : word<object<T*>::value | Word{1} << kPointerShift> {
  using pointee = unqualified<typename element_of<T>::type>;
};
template <class T> struct parameter<T&> : parameter<T*> {};

template <class Kernel, Word... Words> struct facts {};

template <class Kernel> struct describe;
template <class... Params> struct describe<void (*)(Params...)> {
  using type = facts<void (*)(Params...), parameter<Params>::value..., parameter<Params>::pointee::value...>;
};
// clang-format on

// Deduction drops noexcept from a kernel's type.
template <class... Params>
typename describe<void (*)(Params...)>::type of_kernel(void (*)(Params...));

// A variable is described as a kernel that takes one of its elements, and a pointer to it.
template <class Variable>
typename describe<void (*)(typename element_of<Variable>::type, Variable*)>::type of_variable(Variable*);

#endif

}  // namespace cupola_probing

#ifndef CUPOLA_PROBE_FORMAT_ONLY
template <class Facts>
__device__ char cupola_probe;
#endif
