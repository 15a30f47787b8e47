// What reductions and scans combine with.
#pragma once

namespace cooperative_groups {

#define CUPOLA_OPERATOR(name, combined)                               \
  template <class _Item>                                              \
  struct name {                                                       \
    _Item operator()(_Item lhs, _Item rhs) const { return combined; } \
  };

CUPOLA_OPERATOR(plus, lhs + rhs)
CUPOLA_OPERATOR(less, rhs < lhs ? rhs : lhs)
CUPOLA_OPERATOR(greater, lhs < rhs ? rhs : lhs)
CUPOLA_OPERATOR(bit_and, (lhs & rhs))
CUPOLA_OPERATOR(bit_or, lhs | rhs)
CUPOLA_OPERATOR(bit_xor, lhs ^ rhs)

#undef CUPOLA_OPERATOR

}  // namespace cooperative_groups
