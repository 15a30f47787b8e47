#ifndef CUPOLA_CPP_ARGUMENTS_HPP
#define CUPOLA_CPP_ARGUMENTS_HPP

#include <array>
#include <cstring>
#include <cupola/cpp/buffer.hpp>
#include <tuple>

namespace cupola {
inline namespace cpp {

class Pack : public Handle<cupola_pack, cupola_pack_release> {
 public:
  Pack() : Handle(internal::get<cupola_pack>(cupola_pack_create)) {}

  template <class T>
  void push(const T& value) {
    check(cupola_pack_push_bytes(get(), type_of<T>(), &value, sizeof value));
  }

  size_t word_count() const { return internal::get<size_t>(cupola_pack_get_word_count, get()); }
  std::string declaration(const std::string& name) const {
    return internal::get<const char*>(cupola_pack_get_declaration, get(), name.c_str());
  }
  void clear() { check(cupola_pack_clear(get())); }

  // Empties the pack into `words`, whose storage is reused.
  void finish(std::vector<uint64_t>& words) {
    words.resize(word_count());
    internal::get<size_t>(cupola_pack_finish, get(), words.data(), words.size() * sizeof(uint64_t));
  }
};

// One parameter, laid out from `members` by C's rules. It may hold slices, which a plain struct cannot.
template <class... Members>
struct Struct {
  std::tuple<Members...> members;
  size_t alignment = 0;
};

// Refers to the members that are lvalues.
template <size_t Alignment = 0, class... Members>
Struct<Members...> as_struct(Members&&... members) {
  return {std::tuple<Members...>(std::forward<Members>(members)...), Alignment};
}

// How a type of your own is passed. Specialize it with a function that returns what stands for the value,
// such as a tuple or as_struct:
//
//   template <> struct cupola::PassAs<Image> {
//     static auto convert(const Image& image) { return std::tuple(image.pixels, image.width); }
//   };
//
// Without one: a number or an enumeration is a typed scalar, a Buffer, Slice or nullptr is a pointer, a
// tuple, pair or array is its members one after another, a cupola_arg is itself, and any other trivially
// copyable type is its bytes.
template <class T, class = void>
struct PassAs {};

namespace internal {

template <class T>
using Plain = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T, class = void>
inline constexpr bool kHasPassAs = false;
template <class T>
inline constexpr bool kHasPassAs<T, std::void_t<decltype(PassAs<Plain<T>>::convert(std::declval<T&>()))>> =
    true;

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

template <class T>
inline constexpr bool kIsStdArray = false;
template <class T, size_t Size>
inline constexpr bool kIsStdArray<std::array<T, Size>> = true;

// An argument is first lowered to these, to cupola_slice or to cupola_arg. They own what a PassAs made, and
// count their entries, so that a launch needs no heap.

template <class T>
struct Scalar {
  T value;
};

template <class T>
struct Bytes {
  T value;
};

template <class... Members>
struct Parent {
  cupola_arg head;
  std::tuple<Members...> members;
};

template <class Member, size_t Size>
struct Repeated {
  std::array<Member, Size> members;
};

template <class Lowered>
inline constexpr size_t kEntries = 1;
template <class... Members>
inline constexpr size_t kEntries<Parent<Members...>> = (1 + ... + kEntries<Members>);
template <class Member, size_t Size>
inline constexpr size_t kEntries<Repeated<Member, Size>> = 1 + Size * kEntries<Member>;

template <class T>
auto lower(T&& value);

template <class Tuple>
auto lower_members(const cupola_arg& head, Tuple&& members) {
  return std::apply(
      [&](auto&... member) { return Parent<decltype(lower(member))...>{head, {lower(member)...}}; }, members);
}

template <class Array, size_t... Indices>
auto lower_elements([[maybe_unused]] Array& array, std::index_sequence<Indices...> /*indices*/) {
  return Repeated<decltype(lower(array[0])), sizeof...(Indices)>{{lower(array[Indices])...}};
}

template <class T>
auto lower(T&& value) {
  using Value = Plain<T>;
  if constexpr (kHasPassAs<T>) {
    return lower(PassAs<Value>::convert(value));
  } else if constexpr (std::is_same_v<Value, cupola_arg> || std::is_same_v<Value, cupola_slice>) {
    return Value(value);
  } else if constexpr (std::is_null_pointer_v<Value>) {
    return cupola_arg_null();
  } else if constexpr (std::is_same_v<Value, Pack>) {
    return cupola_arg_pack(value.get());
  } else if constexpr (kIsA<Value, Slice>) {
    return value.get();
  } else if constexpr (kIsA<Value, Buffer>) {
    return value.slice().get();
  } else if constexpr (kIsA<Value, Struct>) {
    return lower_members(cupola_arg_struct(std::tuple_size_v<decltype(value.members)>, value.alignment),
                         value.members);
  } else if constexpr (kIsA<Value, std::tuple> || kIsA<Value, std::pair>) {
    return lower_members(cupola_arg_group(std::tuple_size_v<Value>), value);
  } else if constexpr (kIsStdArray<Value>) {
    return lower_elements(value, std::make_index_sequence<std::tuple_size_v<Value>>());
  } else if constexpr (std::is_array_v<Value>) {
    return lower_elements(value, std::make_index_sequence<std::extent_v<Value>>());
  } else if constexpr (ElementType<Value>::value != CUPOLA_TYPE_NONE) {
    return Scalar<Value>{value};
  } else {
    static_assert(!std::is_pointer_v<Value>, "pass a Slice, or cupola_arg_address() for a device address");
    static_assert(std::is_trivially_copyable_v<Value>,
                  "specialize cupola::PassAs to say how this type is passed");
    return Bytes<Value>{value};
  }
}

template <class Lowered>
void flatten(const Lowered& lowered, cupola_arg*& next) {
  if constexpr (std::is_same_v<Lowered, cupola_arg>) {
    *next++ = lowered;
  } else if constexpr (std::is_same_v<Lowered, cupola_slice>) {
    *next = cupola_arg_blank(CUPOLA_ARG_SLICE, CUPOLA_TYPE_NONE);
    next++->value.slice = lowered;
  } else if constexpr (kIsA<Lowered, Scalar>) {
    *next = cupola_arg_blank(CUPOLA_ARG_SCALAR, ElementType<decltype(lowered.value)>::value);
    std::memcpy(&next++->value, &lowered.value, sizeof lowered.value);
  } else if constexpr (kIsA<Lowered, Bytes>) {
    *next = cupola_arg_bytes(&lowered.value, sizeof lowered.value);
    next++->value.bytes.alignment = alignof(Lowered);
  } else if constexpr (kIsA<Lowered, Parent>) {
    *next++ = lowered.head;
    std::apply([&](const auto&... member) { (flatten(member, next), ...); }, lowered.members);
  } else {
    *next++ = cupola_arg_group(lowered.members.size());
    for (const auto& member : lowered.members) flatten(member, next);
  }
}

template <class Call, class... Lowered>
void call_with_lowered(const Call& call, const Lowered&... lowered) {
  std::array<cupola_arg, (0 + ... + kEntries<Lowered>)> entries;
  [[maybe_unused]] cupola_arg* next = entries.data();
  (flatten(lowered, next), ...);
  check(call(entries.data(), entries.size()));
}

// Calls `call(const cupola_arg*, size_t)` with the flat array for `args`.
template <class Call, class... Args>
void call_with_args(const Call& call, Args&... args) {
  call_with_lowered(call, lower(args)...);
}

}  // namespace internal
}  // namespace cpp
}  // namespace cupola

#endif
