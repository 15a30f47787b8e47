// The floats that are narrower than f32.
#pragma once

#include <cupola/array/core.cuh>
#include <cupola/types.cuh>

namespace cupola::array {

template <class From>
CUPOLA_INLINE float to_tf32(From value) {
  constexpr FloatFormat kFormat = {8, 10, FloatSpecials::ieee};
  if constexpr (kIsReal<From>) {
    return minifloat::decode(kFormat, minifloat::encode(kFormat, value));
  } else {
    return to_tf32(value < 0 ? minifloat::widen(static_cast<i64>(value))
                             : minifloat::widen(static_cast<u64>(value)));
  }
}

}  // namespace cupola::array
