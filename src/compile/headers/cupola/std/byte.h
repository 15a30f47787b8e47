#pragma once

namespace std {

enum class byte : unsigned char {};

template <class _Int>
constexpr _Int to_integer(byte __b) noexcept {
  return static_cast<_Int>(__b);
}

constexpr byte operator|(byte __a, byte __b) noexcept { return byte(unsigned(__a) | unsigned(__b)); }
constexpr byte operator&(byte __a, byte __b) noexcept { return byte(unsigned(__a) & unsigned(__b)); }
constexpr byte operator^(byte __a, byte __b) noexcept { return byte(unsigned(__a) ^ unsigned(__b)); }
constexpr byte operator~(byte __b) noexcept { return byte(~unsigned(__b)); }
constexpr byte operator<<(byte __b, int __shift) noexcept { return byte(unsigned(__b) << __shift); }
constexpr byte operator>>(byte __b, int __shift) noexcept { return byte(unsigned(__b) >> __shift); }

constexpr byte& operator|=(byte& __a, byte __b) noexcept { return __a = __a | __b; }
constexpr byte& operator&=(byte& __a, byte __b) noexcept { return __a = __a & __b; }
constexpr byte& operator^=(byte& __a, byte __b) noexcept { return __a = __a ^ __b; }
constexpr byte& operator<<=(byte& __b, int __shift) noexcept { return __b = __b << __shift; }
constexpr byte& operator>>=(byte& __b, int __shift) noexcept { return __b = __b >> __shift; }

}  // namespace std
