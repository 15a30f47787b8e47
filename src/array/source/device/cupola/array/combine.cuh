// Writes in which several threads may have one element. Each gives the same result in any order.
#pragma once

#include <cupola/array/math.cuh>

namespace cupola::array {

// For integers of 32 or 64 bits.
template <class T>
CUPOLA_INLINE void add_into(T* place, T value) {
  if (value != 0) atomicAdd(reinterpret_cast<Bits<sizeof(T)>*>(place), static_cast<Bits<sizeof(T)>>(value));
}

// Shared memory has no instruction that adds 64 bits, so the halves are added with their carry.
template <class T>
CUPOLA_INLINE void add_into_shared(T* place, T value) {
  auto* halves = reinterpret_cast<unsigned*>(place);
  const auto low = static_cast<unsigned>(value);
  const unsigned before = atomicAdd(halves, low);
  if constexpr (sizeof(T) == 8) {
    const unsigned high =
        static_cast<unsigned>(static_cast<u64>(value) >> 32) + (before + low < before ? 1 : 0);
    if (high != 0) atomicAdd(halves + 1, high);
  }
}

// For any type of 32 or 64 bits. Most values change nothing, which a plain load shows.
template <bool Largest, class T>
CUPOLA_INLINE void extreme_into(T* place, T value) {
  if constexpr (kIsReal<T>) {
    auto* word = reinterpret_cast<Bits<sizeof(T)>*>(place);
    for (auto seen = *word;;) {
      const T old = bit_cast<T>(seen);
      if (old != old || (Largest ? old >= value : old <= value)) return;
      const auto found = atomicCAS(word, seen, bit_cast<Bits<sizeof(T)>>(value));
      if (found == seen) return;
      seen = found;
    }
  } else if constexpr (Largest) {
    if (*place < value) atomicMax(place, value);
  } else {
    if (*place > value) atomicMin(place, value);
  }
}

}  // namespace cupola::array
