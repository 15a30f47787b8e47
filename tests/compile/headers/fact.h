// What facts.inc needs. It compiles with the system's standard headers and with the supplied ones.
#pragma once

#include <sys/types.h>

#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

namespace facts {

// A number's bits, and what kind of type it has. It uses none of the headers under test.
struct Fact {
  unsigned long long bits;
  unsigned size;
  char kind;

  constexpr bool operator==(const Fact& other) const {
    return bits == other.bits && size == other.size && kind == other.kind;
  }
};

template <class Integer>
constexpr Fact fact_of(Integer value) {
  return {static_cast<unsigned long long>(value), sizeof value, Integer(-1) < Integer(1) ? 'i' : 'u'};
}
constexpr Fact fact_of(float value) { return {__builtin_bit_cast(unsigned, value), sizeof value, 'f'}; }
constexpr Fact fact_of(double value) {
  return {__builtin_bit_cast(unsigned long long, value), sizeof value, 'f'};
}

enum Unscoped { kEnumerator };
enum class Scoped : short {};
union Union {
  int whole;
  float real;
};
struct Empty {};
struct Plain {
  char first;
  double second;
};
struct Explicit {
  explicit Explicit(int);
};
struct MoveOnly {
  MoveOnly(MoveOnly&&) noexcept;
  MoveOnly& operator=(MoveOnly&&) noexcept;
};
struct MayThrow {
  MayThrow();
  MayThrow(const MayThrow&);
  MayThrow& operator=(const MayThrow&);
  ~MayThrow() noexcept(false);
};
struct Immortal {
  ~Immortal() = delete;
};
struct Abstract {
  virtual ~Abstract();
  virtual void act() = 0;
};
struct Final final : Abstract {
  void act() override;
};

template <class...>
struct Types {};
template <class... More>
using WithCompleteTypes =
    Types<bool, signed char, unsigned char, char16_t, short, const int, unsigned long, long long, float,
          const double, decltype(nullptr), int*, void* const, int&, const int&, int&&, int[3],
          const Plain[2][3], int (*)(), double Plain::*, void (Final::*)(), Unscoped, Scoped, Union, Empty,
          Plain, Explicit, MoveOnly, MayThrow, Abstract, Final, More...>;
using CompleteTypes = WithCompleteTypes<>;
using AllTypes = WithCompleteTypes<void, const void, int[], int(), int (&)(), volatile int, Immortal>;

// One bit for each type, the last type's lowest.
template <template <class> class Trait, class... Each>
constexpr unsigned long long which_have(Types<Each...> /*types*/) {
  unsigned long long bits = 0;
  ((bits = bits * 2 + Trait<Each>::value), ...);
  return bits;
}

}  // namespace facts
