// PTX's types and modifiers, and the registers that hold their bits.
#pragma once

#include <cupola/host/math/narrow.cuh>

// The checker names the line of an access by the function that the compiler has inlined it into.
#define CUPOLA_PTX __attribute__((always_inline)) inline

namespace cupola_host {
namespace ptx {

using Modifiers = unsigned long long;
enum ModifierIndex {
#define CUPOLA_MODIFIER(name) index_of_##name,
#include <cupola/host/ptx/modifiers.inc>
#undef CUPOLA_MODIFIER
};
enum : Modifiers {
#define CUPOLA_MODIFIER(name) dot_##name = 1ULL << index_of_##name,
#include <cupola/host/ptx/modifiers.inc>
#undef CUPOLA_MODIFIER
};

// clang-format off
using pred = bool;
using s8 = signed char;  using u8 = unsigned char;        using b8 = u8;
using s16 = short;       using u16 = unsigned short;      using b16 = u16;
using s32 = int;         using u32 = unsigned;            using b32 = u32;
using s64 = long long;   using u64 = unsigned long long;  using b64 = u64;
using f32 = float;       using f64 = double;              using tf32 = u32;

template <int Bytes> struct Sized;
template <> struct Sized<1> { using type = u8; };
template <> struct Sized<2> { using type = u16; };
template <> struct Sized<4> { using type = u32; };
template <> struct Sized<8> { using type = u64; };
// clang-format on

template <class T>
using Unsigned = typename Sized<sizeof(T)>::type;

// One or two floats that are narrower than f32, the first in the low bits.
template <int Exponent, int Mantissa, int Count>
struct Narrow {
  static constexpr int kBits = 1 + Exponent + Mantissa;
  static constexpr cupola::FloatFormat format() {
    return {Exponent, Mantissa,
            Exponent == 4 ? cupola::FloatSpecials::nan_only : cupola::FloatSpecials::ieee};
  }
  float at(int index) const { return cupola::minifloat::decode(format(), bits >> kBits * index); }

  typename Sized<kBits * Count / 8>::type bits;
};
using f16 = Narrow<5, 10, 1>;
using f16x2 = Narrow<5, 10, 2>;
using bf16 = Narrow<8, 7, 1>;
using bf16x2 = Narrow<8, 7, 2>;
using e4m3 = Narrow<4, 3, 1>;
using e5m2 = Narrow<5, 2, 1>;
using e4m3x2 = Narrow<4, 3, 2>;
using e5m2x2 = Narrow<5, 2, 2>;

template <class T, int Count>
struct alignas(sizeof(T) * Count) Vector {
  T at[Count];
};

// The result of an instruction that may be written `d|p`.
template <class T>
struct WithPredicate {
  T value;
  bool predicate;
};

// A register may be wider than an instruction's type, and then a signed value is extended.
template <class T>
CUPOLA_PTX u64 to_bits(T value) {
  return __builtin_bit_cast(Unsigned<T>, value);
}
CUPOLA_PTX u64 to_bits(s8 value) { return value; }
CUPOLA_PTX u64 to_bits(s16 value) { return value; }
CUPOLA_PTX u64 to_bits(s32 value) { return value; }
CUPOLA_PTX u64 to_bits(decltype(nullptr)) { return 0; }

template <class T>
CUPOLA_PTX T from_bits(u64 bits) {
  return __builtin_bit_cast(T, static_cast<Unsigned<T>>(bits));
}
template <>
CUPOLA_PTX bool from_bits<bool>(u64 bits) {
  return bits != 0;
}

// Gives an output operand the value of its register.
template <class T>
CUPOLA_PTX void assign(T& place, u64 bits) {
  place = from_bits<T>(bits);
}
template <class T>
CUPOLA_PTX void assign(volatile T& place, u64 bits) {
  place = from_bits<T>(bits);
}

// Where each thread keeps a register from one statement to the next. Another unit of a link numbers its own.
namespace {
template <unsigned long Declaration, unsigned Number>
struct Lasting {
  CUPOLA_UNCHECKED static u64& place() {
    static __thread u64 values[1024];
    return values[thread_rank()];
  }
  CUPOLA_UNCHECKED static u64 get() { return place(); }
  CUPOLA_UNCHECKED static void set(u64 bits) { place() = bits; }
};
}  // namespace

template <class T, class Part>
T pack(Part low, Part high) {
  return from_bits<T>(u64{high} << 8 * sizeof(Part) | low);
}
template <class T, class Part>
T pack(Part first, Part second, Part third, Part fourth) {
  using Half = typename Sized<2 * sizeof(Part)>::type;
  return pack<T>(pack<Half>(first, second), pack<Half>(third, fourth));
}
template <class Part, class T>
Part unpack(T whole, int index) {
  return to_bits(whole) >> 8 * sizeof(Part) * index;
}

}  // namespace ptx
}  // namespace cupola_host
