// Makes the compiler spell out a kernel's parameters. The mangled name of
// cupola_probe<decltype(cupola_probing::of_kernel(&kernel))> holds their types, then one word of layout
// for each, then one word for what each points to, then a word for each run of like members of the structs
// among them. params/probe.cpp reads it.
#pragma once

namespace cupola_probing {

using Word = unsigned long long;

enum Category : Word { kOther, kFloat, kSigned, kUnsigned, kBool, kPlainChar };

constexpr int kAlignmentShift = 40;  // the size is below it
constexpr int kCategoryShift = 56;
constexpr int kPointerShift = 60;
constexpr int kConstShift = 61;

// A word for members has this flag. It has the size, the category and the pointer's flag where the others do,
// and for pointers the first two are those of what they point to, or zero.
constexpr int kMemberShift = 63;
constexpr int kMemberSizeBits = 4;
constexpr int kMemberFieldBits = 15;  // for each of the next three
constexpr int kMemberOffsetShift = 4;
constexpr int kMemberCountShift = 19;
constexpr int kMemberParamShift = 34;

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

template <Word... Words> struct words {};

template <class Left, class Right, Word Shift> struct joined;
template <Word... Left, Word... Right, Word Shift> struct joined<words<Left...>, words<Right...>, Shift> {
  using type = words<Left..., (Right + Shift)...>;
};

// 0, 1, ..., Count - 1.
template <Word Count> struct counting
    : joined<typename counting<Count / 2>::type, typename counting<Count - Count / 2>::type, Count / 2> {};
template <> struct counting<0> { using type = words<>; };
template <> struct counting<1> { using type = words<0>; };

template <class T, class = void> struct members_of { using type = words<>; };
// clang-format on

// Generated kernels need no checks.
#if __cplusplus >= 201703L && !defined(CUPOLA_PROBE_NO_MEMBERS)

// C++ cannot list a struct's members. But an aggregate can be initialized, in a constant expression, from
// objects that convert to any type, and note which. An array takes one for each element.
constexpr Word kMostInitializers = 1024;
constexpr int kMostRuns = 64;

template <class T>
constexpr bool kIsPlainStruct = __is_class(T) && __is_aggregate(T) && __is_trivially_copyable(T);

struct Listing {
  constexpr void add(Word kind, Word offset, Word count) {
    const Word size = (kind >> kPointerShift & 1) != 0 ? sizeof(void*) : kind & ((1 << kMemberSizeBits) - 1);
    if (length > 0 && kinds[length - 1] == kind &&
        offsets[length - 1] + counts[length - 1] * size == offset) {
      counts[length - 1] += count;
    } else if (length < kMostRuns) {
      kinds[length] = kind;
      offsets[length] = offset;
      counts[length++] = count;
    }
  }

  Word kinds[kMostRuns] = {};
  Word offsets[kMostRuns] = {};
  Word counts[kMostRuns] = {};
  int length = 0;
  Word end = 0;
};

template <class T>
constexpr Listing list_members();

constexpr Word aligned(Word offset, Word alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

// The size and category of a number, and zero for any other type.
constexpr Word number_kind(Word of) {
  const Word category_bits = of & Word{0xf} << kCategoryShift;
  return category_bits == 0 ? 0 : category_bits | (of & ((1 << kMemberSizeBits) - 1));
}

struct Initializer {
  template <class Member, class = decltype(Member{})>
  constexpr operator Member() const {
    const Word offset =
        aligned(listing->end, alignof(Member) < most_alignment ? alignof(Member) : most_alignment);
    listing->end = offset + sizeof(Member);
    if constexpr ((parameter<Member>::value >> kPointerShift & 1) != 0) {
      listing->add(number_kind(parameter<Member>::pointee::value) | Word{1} << kPointerShift, offset, 1);
    } else if constexpr (number_kind(parameter<Member>::value) != 0) {
      listing->add(number_kind(parameter<Member>::value), offset, 1);
    } else if constexpr (kIsPlainStruct<Member>) {
      const Listing inner = list_members<Member>();
      for (int i = 0; i < inner.length; ++i)
        listing->add(inner.kinds[i], offset + inner.offsets[i], inner.counts[i]);
    }
    return Member{};
  }

  Listing* listing;
  Word most_alignment;  // which is less than a member's own in a packed struct
};

template <Word>
using InitializerFor = Initializer;

template <class T, Word... Each>
constexpr auto accepts(words<Each...>, int) -> decltype(void(T{InitializerFor<Each>{}...}), true) {
  return true;
}
template <class T, class Count>
constexpr bool accepts(Count, long) {
  return false;
}

// The most initializers that T takes, which is at least `Low` and less than `High`.
template <class T, Word Low, Word High>
constexpr Word count_initializers() {
  constexpr Word kMiddle = Low * 2 + 1 < (Low + High) / 2 ? Low * 2 + 1 : (Low + High) / 2;
  if constexpr (High - Low <= 1) {
    return Low;
  } else if constexpr (accepts<T>(typename counting<kMiddle>::type{}, 0)) {
    return count_initializers<T, kMiddle, High>();
  } else {
    return count_initializers<T, Low, kMiddle>();
  }
}

template <class T, Word... Each>
constexpr void initialize([[maybe_unused]] Listing* listing, words<Each...>) {
  if constexpr (sizeof...(Each) > 0) static_cast<void>(T{InitializerFor<Each>{listing, alignof(T)}...});
}

// The offsets follow C's rules. If those give another size, as with bit fields, nothing is known.
template <class T>
constexpr Listing list_members() {
  Listing listing;
  initialize<T>(&listing, typename counting<count_initializers<T, 0, kMostInitializers + 1>()>::type{});
  return aligned(listing.end, alignof(T)) == sizeof(T) ? listing : Listing();
}

template <class T>
constexpr Word member_word(Word run) {
  const Listing listing = list_members<T>();
  return Word{1} << kMemberShift | listing.kinds[run] | listing.offsets[run] << kMemberOffsetShift |
         listing.counts[run] << kMemberCountShift;
}

template <class T, class Runs>
struct member_words;
template <class T, Word... Run>
struct member_words<T, words<Run...>> {
  using type = words<member_word<T>(Run)...>;
};

template <class T>
constexpr int count_runs() {
  if constexpr (kIsPlainStruct<T> && sizeof(T) < 1 << kMemberFieldBits) return list_members<T>().length;
  return 0;
}

// A struct with a member that no constant expression can make is left to the template above.
template <class T>
struct members_of<T, decltype(void(word<count_runs<T>()>::value))> {
  using type = typename member_words<T, typename counting<count_runs<T>()>::type>::type;
};

#endif

// clang-format off
template <class T, bool = __is_class(T)> struct members_if_class { using type = words<>; };
template <class T> struct members_if_class<T, true> : members_of<T> {};

// Appends the members of the parameters from `Index` on.
template <class Words, Word Index, class... Params> struct gather { using type = Words; };
template <class Words, Word Index, class First, class... Others> struct gather<Words, Index, First, Others...>
    : gather<typename joined<Words, typename members_if_class<First>::type, Index << kMemberParamShift>::type,
             Index + 1, Others...> {};

// With hundreds of parameters, that would nest too deep.
template <bool AreFew, class... Params> struct all_members { using type = words<>; };
template <class... Params> struct all_members<true, Params...> : gather<words<>, 0, Params...> {};

template <class Members, class... Params> struct with_members;
template <Word... Members, class... Params> struct with_members<words<Members...>, Params...> {
  using type = facts<void (*)(Params...), parameter<Params>::value..., parameter<Params>::pointee::value...,
                     Members...>;
};

template <class Kernel> struct describe;
template <class... Params> struct describe<void (*)(Params...)>
    : with_members<typename all_members<sizeof...(Params) <= 128, Params...>::type, Params...> {};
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
#ifndef __CUPOLA_HOST__  // which would list it among the user's variables
__device__
#endif
char cupola_probe;
#endif
