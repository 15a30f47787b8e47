// PTX's tensor-core instructions, whose matrices are spread over the registers of a warp.
//
// All of them are made of tiles with 8 rows, of which each lane has one register: lane 4r + q has the q-th
// quarter of row r.
#pragma once

#include <cupola/host/ptx/memory.cuh>

namespace cupola_host {
namespace ptx {

template <int Count>
struct Registers {
  u64 at[Count];
};

// One register of each lane.
struct Tile {
  CUPOLA_UNCHECKED void gather(u64 own) {
    const Gathered all = exchange(~0U, own);
    if (all.lanes != ~0U) trap("it used a matrix instruction without all 32 lanes of its warp");
    for (int i = 0; i < 32; ++i) lanes[i] = all.values[i];
  }
  u64 quarter(int row, int index) const { return lanes[4 * row + index]; }

  u64 lanes[32];
};

// The `index`-th value in a register.
template <class T>
struct Element {
  static constexpr int kCount = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  static auto at(u64 bits, int index) { return operand(0, from_bits<T>(bits >> 8 * sizeof(T) * index)); }
};
template <>
struct Element<tf32> {
  static constexpr int kCount = 1;
  static double at(u64 bits, int) { return from_bits<float>(bits & ~0x1fffULL); }
};

// Adds to `sum` the product of a row of `a` and a column of B, which is a row of `b`.
template <class A, class B, class Sum>
Sum add_products(Sum sum, const Tile& a, int row, const Tile& b, int column) {
  for (int quarter = 0; quarter < 4; ++quarter) {
    for (int i = 0; i < Element<A>::kCount; ++i)
      sum += Sum(Element<A>::at(a.quarter(row, quarter), i)) * Element<B>::at(b.quarter(column, quarter), i);
  }
  return sum;
}

template <class T>
u64 accumulator_bits(Modifiers, double sum) {
  return to_bits(Result<T>::of(0, sum));
}
template <class T>
u64 accumulator_bits(Modifiers modifiers, s64 sum) {
  return modifiers & dot_satfinite ? clamped<T>(sum) : T(sum);
}

// A's tiles go down its rows first. A GPU leaves open how it rounds the sums, and these are rounded once.
template <class T, class A, class B, int CountA, int CountB, int CountC>
Registers<CountC> multiply_add(Modifiers modifiers, Registers<CountA> a, Registers<CountB> b,
                               Registers<CountC> c) {
  Tile left[CountA], right[CountB];
  for (int i = 0; i < CountA; ++i) left[i].gather(a.at[i]);
  for (int i = 0; i < CountB; ++i) right[i].gather(b.at[i]);

  constexpr int kTilesDown = CountA / CountB, kPacked = Element<T>::kCount;
  const int row = lane() / 4, first_column = lane() % 4 * 2;
  Registers<CountC> result{};
  for (int i = 0; i < 2 * kTilesDown; ++i) {
    auto sum = Element<T>::at(c.at[i / kPacked], i % kPacked) + decltype(Element<A>::at(0, 0) + 0LL){};
    for (int k = 0; k < CountB; ++k)
      sum = add_products<A, B>(sum, left[k * kTilesDown + i / 2], row, right[k], first_column + i % 2);
    result.at[i / kPacked] |= accumulator_bits<T>(modifiers, sum) << i % kPacked * 16;
  }
  return result;
}

// Of 16-bit elements.
CUPOLA_BUILTIN u64 transposed(u64 own) {
  Tile tile;
  tile.gather(own);
  const int row = lane() / 4, column = lane() % 4 * 2;
  const auto element = [&](int from) { return unpack<u16>(tile.quarter(from, row / 2), row % 2); };
  return pack<u32>(element(column), element(column + 1));
}

// Lane 8t + r gives the address of row r of tile t.
template <int Count>
CUPOLA_PTX Registers<Count> load_tiles(bool transposes, const void* address) {
  exchange(~0U, 0);
  const int self = lane();
  Vector<u64, 2> row{};
  if (self < 8 * Count) row = load<u64, 2>(0, address);
  Tile halves[2];
  for (int i = 0; i < 2; ++i) halves[i].gather(row.at[i]);
  Registers<Count> result;
  for (int i = 0; i < Count; ++i) {
    const u64 own = unpack<u32>(halves[self / 2 % 2].lanes[8 * i + self / 4], self % 2);
    result.at[i] = transposes ? transposed(own) : own;
  }
  return result;
}

template <int Count>
CUPOLA_PTX void store_tiles(bool transposes, void* address, Registers<Count> registers) {
  const int self = lane();
  Vector<u32, 4> row{};
  for (int i = 0; i < Count; ++i) {
    Tile tile;
    tile.gather(transposes ? transposed(registers.at[i]) : registers.at[i]);
    for (int quarter = 0; quarter < 4 && self / 8 == i; ++quarter)
      row.at[quarter] = tile.quarter(self % 8, quarter);
  }
  if (self < 8 * Count) store(0, address, row);
  exchange(~0U, 0);
}

}  // namespace ptx
}  // namespace cupola_host
