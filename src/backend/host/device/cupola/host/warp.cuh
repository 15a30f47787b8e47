// What the lanes of a warp do together: votes, shuffles, matches and reductions.
#pragma once

#include <cupola/host/thread.cuh>

namespace cupola_host {

template <class T>
unsigned long long to_word(T value) {
  unsigned long long word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

// The value of lane `source`. A lane that takes no part has none, so the caller keeps its own.
template <class T>
T shuffle(unsigned mask, T value, unsigned source) {
  const Gathered all = exchange(mask, to_word(value));
  if (all.lanes >> source & 1) {
    __builtin_memcpy(&value, &all.values[source], sizeof value);
  } else {
    note_undefined(Undefined::shuffle_from_absent_lane);
  }
  return value;
}

// The `width` lanes around this one, within which a shuffle moves values. As on a GPU, only the low five
// bits of an operand count.
struct Segment {
  explicit Segment(int width) : first(self & -width), last((first | (width - 1)) % warpSize) {}

  unsigned at(unsigned index) const { return first | (index & (last - first)); }
  unsigned up(unsigned delta) const {
    return self >= first + delta % warpSize ? self - delta % warpSize : self;
  }
  unsigned down(unsigned delta) const { return not_past_last(self + delta % warpSize); }
  unsigned across(unsigned bits) const { return not_past_last(self ^ bits % warpSize); }
  unsigned not_past_last(unsigned source) const { return source <= last ? source : self; }

  unsigned self = lane();
  unsigned first, last;
};

inline unsigned lanes_holding(const Gathered& all, unsigned long long word) {
  unsigned found = 0;
  for (unsigned i = 0; i < warpSize; ++i) found |= unsigned{all.values[i] == word} << i;
  return found & all.lanes;
}

inline unsigned match_any(unsigned mask, unsigned long long word) {
  return lanes_holding(exchange(mask, word), word);
}

// The lanes that took part if all gave the same word, else zero.
inline unsigned match_all(unsigned mask, unsigned long long word) {
  const Gathered all = exchange(mask, word);
  return lanes_holding(all, word) == all.lanes ? all.lanes : 0;
}

template <class T, class Combine>
T reduce_lanes(unsigned mask, T value, Combine combine) {
  const Gathered all = exchange(mask, value);
  for (unsigned others = all.lanes & ~(1U << lane()); others != 0; others &= others - 1) {
    value = combine(value, static_cast<T>(all.values[__builtin_ctz(others)]));
  }
  return value;
}

}  // namespace cupola_host

inline void __syncwarp(unsigned mask = ~0U) { cupola_host::exchange(mask, 0); }

// The lanes that are active together are those that reach the same place in the source.
inline unsigned __activemask(unsigned site) { return cupola_host::converge(site); }
#define __activemask() __activemask(__COUNTER__)

CUPOLA_BUILTIN unsigned __ballot_sync(unsigned mask, int predicate) {
  return cupola_host::lanes_holding(cupola_host::exchange(mask, predicate != 0), 1);
}
CUPOLA_BUILTIN int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
CUPOLA_BUILTIN int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
CUPOLA_BUILTIN int __uni_sync(unsigned mask, int predicate) {
  return cupola_host::match_all(mask, predicate != 0) != 0;
}

#define CUPOLA_SHUFFLE(name, T, Operand, source)                                           \
  CUPOLA_BUILTIN T name(unsigned mask, T value, Operand operand, int width = warpSize) {   \
    return cupola_host::shuffle(mask, value, cupola_host::Segment(width).source(operand)); \
  }

#define CUPOLA_SHUFFLES_AND_MATCHES(T)                                                \
  CUPOLA_SHUFFLE(__shfl_sync, T, int, at)                                             \
  CUPOLA_SHUFFLE(__shfl_up_sync, T, unsigned, up)                                     \
  CUPOLA_SHUFFLE(__shfl_down_sync, T, unsigned, down)                                 \
  CUPOLA_SHUFFLE(__shfl_xor_sync, T, int, across)                                     \
  CUPOLA_BUILTIN unsigned __match_any_sync(unsigned mask, T value) {                  \
    return cupola_host::match_any(mask, cupola_host::to_word(value));                 \
  }                                                                                   \
  CUPOLA_BUILTIN unsigned __match_all_sync(unsigned mask, T value, int* all_match) {  \
    const unsigned lanes = cupola_host::match_all(mask, cupola_host::to_word(value)); \
    *all_match = lanes != 0;                                                          \
    return lanes;                                                                     \
  }

CUPOLA_SHUFFLES_AND_MATCHES(int)
CUPOLA_SHUFFLES_AND_MATCHES(unsigned)
CUPOLA_SHUFFLES_AND_MATCHES(long)
CUPOLA_SHUFFLES_AND_MATCHES(unsigned long)
CUPOLA_SHUFFLES_AND_MATCHES(long long)
CUPOLA_SHUFFLES_AND_MATCHES(unsigned long long)
CUPOLA_SHUFFLES_AND_MATCHES(float)
CUPOLA_SHUFFLES_AND_MATCHES(double)

#define CUPOLA_REDUCE(name, T, combined)                                                   \
  CUPOLA_BUILTIN T name(unsigned mask, T value) {                                          \
    return cupola_host::reduce_lanes(mask, value, [](T a, T b) -> T { return combined; }); \
  }

CUPOLA_REDUCE(__reduce_add_sync, int, 0U + a + b)
CUPOLA_REDUCE(__reduce_min_sync, int, a < b ? a : b)
CUPOLA_REDUCE(__reduce_max_sync, int, a < b ? b : a)
CUPOLA_REDUCE(__reduce_add_sync, unsigned, a + b)
CUPOLA_REDUCE(__reduce_min_sync, unsigned, a < b ? a : b)
CUPOLA_REDUCE(__reduce_max_sync, unsigned, a < b ? b : a)
CUPOLA_REDUCE(__reduce_and_sync, unsigned, (a & b))
CUPOLA_REDUCE(__reduce_or_sync, unsigned, a | b)
CUPOLA_REDUCE(__reduce_xor_sync, unsigned, a ^ b)

#undef CUPOLA_SHUFFLE
#undef CUPOLA_SHUFFLES_AND_MATCHES
#undef CUPOLA_REDUCE
