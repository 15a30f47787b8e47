// Philox4x32-10 (Salmon and others, 2011). The key is the seed, and the counter numbers the blocks of 16
// bytes.
#pragma once

#include <cupola/array/core.cuh>

namespace cupola::array {

template <class T>
CUPOLA_INLINE Pack<T, 16 / sizeof(T)> philox(u64 seed, u64 counter) {
  Pack<unsigned, 4> state = {{static_cast<unsigned>(counter), static_cast<unsigned>(counter >> 32), 0, 0}};
  auto low_key = static_cast<unsigned>(seed);
  auto high_key = static_cast<unsigned>(seed >> 32);
  CUPOLA_UNROLL
  for (int round = 0; round < 10; ++round, low_key += 0x9e3779b9, high_key += 0xbb67ae85) {
    const u64 first = u64{0xd2511f53} * state[0];
    const u64 second = u64{0xcd9e8d57} * state[2];
    state = {{static_cast<unsigned>(second >> 32) ^ state[1] ^ low_key, static_cast<unsigned>(second),
              static_cast<unsigned>(first >> 32) ^ state[3] ^ high_key, static_cast<unsigned>(first)}};
  }
  return bit_cast<Pack<T, 16 / sizeof(T)>>(state);
}

// The words from `position`, which is a multiple of `Lanes`.
template <class T, int Lanes>
CUPOLA_INLINE Pack<T, Lanes> random_pack(u64 seed, u64 position) {
  constexpr int kPerBlock = 16 / sizeof(T);
  const auto block = philox<T>(seed, position / kPerBlock);
  Pack<T, Lanes> pack{};
  CUPOLA_UNROLL
  for (int word = 0; word < kPerBlock; ++word) {
    const bool is_wanted = word / Lanes == static_cast<int>(position % kPerBlock) / Lanes;
    pack.set(word % Lanes, is_wanted ? block[word] : 0);
  }
  return pack;
}

}  // namespace cupola::array
