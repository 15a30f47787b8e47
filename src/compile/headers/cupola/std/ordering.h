#pragma once

// Within a class that has == and <, defines the other four comparisons.
#define _CUPOLA_DERIVED_COMPARISONS(_Class)                                                        \
  friend constexpr bool operator!=(const _Class& __a, const _Class& __b) { return !(__a == __b); } \
  friend constexpr bool operator>(const _Class& __a, const _Class& __b) { return __b < __a; }      \
  friend constexpr bool operator<=(const _Class& __a, const _Class& __b) { return !(__b < __a); }  \
  friend constexpr bool operator>=(const _Class& __a, const _Class& __b) { return !(__a < __b); }
