// Reductions. Each combines its values in an order that the launch's shape fixes, so a result is repeatable.
#pragma once

#include <cupola/array/math.cuh>

namespace cupola::array {

// A reducer has a State, its identity, and a way to combine two.
template <class T>
struct Sum {
  using State = T;
  CUPOLA_INLINE static T identity() { return T(0); }
  CUPOLA_INLINE static T combine(T a, T b) { return T(wrapping(a) + wrapping(b)); }
};

template <class T>
struct Prod {
  using State = T;
  CUPOLA_INLINE static T identity() { return T(1); }
  CUPOLA_INLINE static T combine(T a, T b) { return T(wrapping(a) * wrapping(b)); }
};

// A float whose exponent is kept apart. The lanes of a product each take some of the factors, and one lane
// may overflow and another underflow where the whole does neither.
template <class T>
struct Scaled {
  Scaled() = default;
  // A subnormal number is made a normal one first.
  CUPOLA_INLINE Scaled(T value)
      : Scaled(field_of(value) == 0 ? value * T(0x1p64) : value, field_of(value) == 0 ? -64 : 0) {}
  // Zero, infinity and NaN stay as they are.
  CUPOLA_INLINE Scaled(T value, int power) {
    const int field = field_of(value);
    const int shift = field != 0 && field != kFullField ? field - kFullField / 2 : 0;
    fraction = bit_cast<T>(bit_cast<Word>(value) - (static_cast<Word>(shift) << kFractionBits));
    exponent = greatest(least(power + shift, kFarthest), -kFarthest);
  }
  CUPOLA_INLINE operator T() const { return ldexp(fraction, exponent); }

  T fraction;
  int exponent;

 private:
  using Word = Bits<sizeof(T)>;
  static constexpr int kFractionBits = sizeof(T) == 4 ? 23 : 52;
  static constexpr int kFullField = sizeof(T) == 4 ? 0xff : 0x7ff;
  static constexpr int kFarthest = 1 << 29;  // so that the sum of two fits

  CUPOLA_INLINE static int field_of(T value) {
    return static_cast<int>(bit_cast<Word>(value) >> kFractionBits) & kFullField;
  }
};

template <class T>
struct ScaledProd {
  using State = Scaled<T>;
  CUPOLA_INLINE static State identity() { return {T(1), 0}; }
  CUPOLA_INLINE static State combine(State a, State b) {
    return {a.fraction * b.fraction, a.exponent + b.exponent};
  }
};
template <>
struct Prod<float> : ScaledProd<float> {};
template <>
struct Prod<double> : ScaledProd<double> {};

template <class T, bool Largest>
struct Extreme {
  using State = T;
  CUPOLA_INLINE static T identity() { return Largest ? lowest<T>() : highest<T>(); }
  CUPOLA_INLINE static T combine(T a, T b) { return Largest ? greatest(a, b) : least(a, b); }
};

// The first NaN, else the first of the best.
template <class T, bool Largest, class Index>
struct Position {
  struct State {
    T value;
    Index position;
  };
  CUPOLA_INLINE static State identity() { return {Extreme<T, Largest>::identity(), highest<Index>()}; }
  CUPOLA_INLINE static State combine(State a, State b) {
    const bool a_is_nan = a.value != a.value;
    const bool b_is_nan = b.value != b.value;
    const bool is_better = (Largest ? b.value > a.value : b.value < a.value) | (b_is_nan & !a_is_nan);
    const bool is_equal = (b.value == a.value) | (b_is_nan & a_is_nan);
    const bool takes_b = is_better | (is_equal & (b.position < a.position));
    return {takes_b ? b.value : a.value, takes_b ? b.position : a.position};
  }
  // A cheaper way, for an element that comes after those of `best`.
  CUPOLA_INLINE static void append(bool is_first, bool live, State& best, State next) {
    const bool is_no_better = Largest ? next.value <= best.value : next.value >= best.value;
    const bool takes_next = live & (is_first | (!is_no_better & (best.value == best.value)));
    best = {takes_next ? next.value : best.value, takes_next ? next.position : best.position};
  }
};

// With no branch, which would keep the compiler from sharing the work behind `state` with a later pass.
template <class Reducer>
CUPOLA_INLINE void add_if(bool live, typename Reducer::State& total, typename Reducer::State state) {
  total = Reducer::combine(total, live ? state : Reducer::identity());
}

// The total of a long sequence.
template <class Reducer>
struct Running {
  typename Reducer::State total = Reducer::identity();
  CUPOLA_INLINE void add(typename Reducer::State state) { total = Reducer::combine(total, state); }
};

// Kahan's summation, whose error does not grow with the length.
template <class T>
struct Compensated {
  T total = 0;
  T excess = 0;
  CUPOLA_INLINE void add(T value) {
    const T corrected = value - excess;
    const T next = total + corrected;
    const T error = (next - total) - corrected;
    excess = fabs(error) < highest<T>() ? error : 0;
    total = next;
  }
};
template <>
struct Running<Sum<float>> : Compensated<float> {};
template <>
struct Running<Sum<double>> : Compensated<double> {};

// Applies a shuffle to each word of any state.
template <class State, class Shuffle>
CUPOLA_INLINE State shuffled(State state, Shuffle shuffle) {
  if constexpr (sizeof(State) < 4) {
    return static_cast<State>(shuffle(static_cast<unsigned>(state)));
  } else {
    struct Words {
      unsigned words[sizeof(State) / 4];
    } parts = bit_cast<Words>(state);
    CUPOLA_UNROLL
    for (unsigned i = 0; i < sizeof(State) / 4; ++i) parts.words[i] = shuffle(parts.words[i]);
    return bit_cast<State>(parts);
  }
}

constexpr unsigned kAllLanes = 0xffffffff;

// Within each group of `width` lanes, which is a power of two. Every lane gets its group's result.
template <class Reducer>
CUPOLA_INLINE typename Reducer::State across_lanes(typename Reducer::State state, unsigned width = 32) {
  CUPOLA_UNROLL
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    if (distance >= width) break;
    state = Reducer::combine(
        state, shuffled(state, [=](unsigned word) { return __shfl_xor_sync(kAllLanes, word, distance); }));
  }
  return state;
}

// Over threadIdx.x, whose extent is a power of two. Every thread gets its row's result. Each use in a kernel
// has a `Tag`, and so shared memory, of its own.
template <class Reducer, int Tag>
CUPOLA_INLINE typename Reducer::State across_row(typename Reducer::State state) {
  __shared__ typename Reducer::State of_warps[32];
  state = across_lanes<Reducer>(state, blockDim.x);
  if (blockDim.x <= 32) return state;
  const unsigned warps = blockDim.x / 32;
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.y * warps + threadIdx.x / 32] = state;
  __syncthreads();
  return across_lanes<Reducer>(of_warps[threadIdx.y * warps + (threadIdx.x & (warps - 1))], warps);
}

// Over threadIdx.y, whose extent is a power of two. The threads with y == 0 get the results.
template <class Reducer>
CUPOLA_INLINE typename Reducer::State across_column(typename Reducer::State state) {
  __shared__ typename Reducer::State states[256];
  const unsigned own = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) states[own] = state;
    __syncthreads();
    if (threadIdx.y < half) state = Reducer::combine(state, states[own + half * blockDim.x]);
  }
  if (blockDim.y > 1) __syncthreads();
  return state;
}

// For the one thread of a block: whether the blocks that differ only in y have all stored their partial
// results.
CUPOLA_INLINE bool arrives_last(unsigned* counters) {
  __threadfence();
  const bool is_last = atomicInc(counters + blockIdx.x, gridDim.y - 1) == gridDim.y - 1;
  __threadfence();
  return is_last;
}

// The same, for all of a block's threads.
CUPOLA_INLINE bool block_arrives_last(unsigned* counters) {
  __shared__ bool is_last;
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0) is_last = arrives_last(counters);
  __syncthreads();
  return is_last;
}

// For each lane, combines every `step`-th split's partial result from `first`. The splits' are `stride`
// apart.
template <class Reducer, int Lanes>
CUPOLA_INLINE void gather_partials(typename Reducer::State (&totals)[Lanes],
                                   const typename Reducer::State* partials, unsigned stride, unsigned first,
                                   unsigned step) {
  constexpr int kInFlight = Lanes <= 4 ? 4 : 1;
  Running<Reducer> running[Lanes];
  CUPOLA_ROLLED
  for (unsigned start = first; start < gridDim.y; start += kInFlight * step) {
    typename Reducer::State states[kInFlight][Lanes];
    CUPOLA_UNROLL
    for (int i = 0; i < kInFlight * Lanes; ++i) {
      const unsigned split = start + i / Lanes * step;
      states[i / Lanes][i % Lanes] =
          split < gridDim.y ? partials[split * stride + i % Lanes] : Reducer::identity();
    }
    CUPOLA_UNROLL
    for (int i = 0; i < kInFlight * Lanes; ++i) running[i % Lanes].add(states[i / Lanes][i % Lanes]);
  }
  CUPOLA_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) totals[lane] = running[lane].total;
}

template <class Reducer>
CUPOLA_INLINE typename Reducer::State gather_partials(const typename Reducer::State* partials,
                                                      unsigned stride, unsigned first, unsigned step) {
  typename Reducer::State total[1];
  gather_partials<Reducer>(total, partials, stride, first, step);
  return total[0];
}

// For the host: combines states in 16 lanes, which a compiler keeps in vectors.
template <class Reducer>
CUPOLA_INLINE typename Reducer::State fold(typename Reducer::State* states, i64 count) {
  constexpr int kLanes = 16;
  typename Reducer::State total = Reducer::identity();
  i64 done = 0;
  if (count >= 2 * kLanes) {
    for (done = kLanes; done + kLanes <= count; done += kLanes) {
      CUPOLA_INDEPENDENT
      for (int lane = 0; lane < kLanes; ++lane)
        states[lane] = Reducer::combine(states[lane], states[done + lane]);
    }
    for (int half = kLanes / 2; half > 0; half /= 2) {
      for (int lane = 0; lane < half; ++lane)
        states[lane] = Reducer::combine(states[lane], states[lane + half]);
    }
    total = states[0];
  }
  for (; done < count; ++done) total = Reducer::combine(total, states[done]);
  return total;
}

}  // namespace cupola::array
