// PTX's integer instructions. Each is defined for all operands, so none may overflow or shift too far in C++.
#pragma once

#include <cupola/host/math/integer.cuh>
#include <cupola/host/ptx/types.cuh>
#include <cupola/host/thread.cuh>

namespace cupola_host {
namespace ptx {

template <class T>
constexpr bool is_signed = T(-1) < 0;
template <class T>
constexpr unsigned width = 8 * sizeof(T);

template <class T>
T clamped(__int128 value) {
  constexpr __int128 kHighest = (__int128{1} << (width<T> - is_signed<T>)) - 1;
  constexpr __int128 kLowest = is_signed<T> ? -kHighest - 1 : 0;
  return value < kLowest ? kLowest : value > kHighest ? kHighest : value;
}

template <class T>
T product(bool high_half, T a, T b) {
  if (!high_half) return u64(a) * b;
  return sizeof(T) < 8 ? u64(a) * b >> width<T> % 64 : static_cast<unsigned __int128>(a) * b >> 64;
}

template <class T>
u64 product24(bool high_bits, T a, T b) {
  return u64(field(a, 24, 0, is_signed<T>)) * field(b, 24, 0, is_signed<T>) >> (high_bits ? 16 : 0);
}

template <class T>
CUPOLA_PTX T quotient(T a, T b) {
  return is_signed<T> && b == T(-1) ? T(-u64(a)) : a / b;
}

template <class T, class U>
u32 dot_product(int bits, T a, U b, int first_byte, u32 sum) {
  for (int i = 0; i < 32 / bits; ++i)
    sum += field(a, bits, i, is_signed<T>) * field(b, 8, first_byte + i, is_signed<U>);
  return sum;
}

// A chain may span statements, between which other threads may run. So each thread has a flag of its own.
CUPOLA_PER_THREAD bool carries[1024];
CUPOLA_UNCHECKED bool carry() { return carries[thread_rank()]; }
CUPOLA_UNCHECKED void set_carry(bool value) { carries[thread_rank()] = value; }

// As on a GPU, a subtraction adds the complement, and so sets the flag when it does not borrow.
template <class T>
T carrying_sum(bool sets_flag, T a, T b, bool carry_in) {
  const Unsigned<T> partial = Unsigned<T>(a) + Unsigned<T>(b);
  const Unsigned<T> sum = partial + carry_in;
  if (sets_flag) set_carry((partial < Unsigned<T>(a)) | (sum < partial));
  return sum;
}

// What an atomic or a reduction makes of two values.
template <class T>
T combine(Modifiers modifiers, T old, T value) {
  if (modifiers & dot_add) return u64(old) + value;
  if (modifiers & dot_min) return value < old ? value : old;
  if (modifiers & dot_max) return value > old ? value : old;
  if (modifiers & dot_inc) return old >= value ? 0 : old + 1;
  if (modifiers & dot_dec) return old == 0 || old > value ? value : old - 1;
  if (modifiers & dot_and) return old & value;
  if (modifiers & dot_or) return old | value;
  return modifiers & dot_xor ? old ^ value : value;
}

// Bit 4a + 2b + c of `table` is the result for those bits of the operands.
CUPOLA_BUILTIN u32 look_up(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row) {
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

template <class T>
T shifted_left(T value, u32 count) {
  return count < width<T> ? u64(value) << count : 0;
}

template <class T>
T shifted_right(T value, u32 count) {
  return count < width<T> ? value >> count : value < 0 ? T(-1) : T(0);
}

CUPOLA_BUILTIN u32 funnel_shift(bool left, bool clamps, u32 low, u32 high, u32 count) {
  if (!clamps) count %= 32;
  return left ? ::__funnelshift_lc(low, high, count) : ::__funnelshift_rc(low, high, count);
}

CUPOLA_BUILTIN u32 bit_width(u64 value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

// The highest bit that differs from the sign, or all ones.
template <class T>
u32 find_top_bit(bool as_shift, T value) {
  const u32 bits = bit_width(Unsigned<T>(value < 0 ? ~value : value));
  return as_shift && bits != 0 ? width<T> - bits : bits - 1;
}

template <class T>
T extract_field(T value, u32 start, u32 length) {
  if (length == 0) return 0;
  const u32 above = length < width<T> ? width<T> - length : 0;
  return shifted_right(shifted_left(shifted_right(value, start), above), above);
}

template <class T>
T insert_field(T value, T into, u32 start, u32 length) {
  const T mask = shifted_left<T>(~shifted_left(~T(0), length), start);
  return (into & ~mask) | (shifted_left(value, start) & mask);
}

// Each nibble of `selector` picks a byte, or with its top bit set, that byte's sign.
CUPOLA_BUILTIN u32 permute(u32 low, u32 high, u32 selector) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, selector >>= 4) {
    const s8 byte = joined(high, low) >> 8 * (selector & 7);
    result |= u32(u8(selector & 8 ? byte >> 7 : byte)) << 8 * i;
  }
  return result;
}

}  // namespace ptx
}  // namespace cupola_host
