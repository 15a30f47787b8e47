// The operands that each row of the table is tried with: edge values in every pairing, then seeded random
// ones.
#pragma once

#include <cstdint>
#include <random>

#include "conformance/math/table.h"

namespace cupola::test {

struct Format {
  int bits;
  int mantissa_bits;

  bool operator==(const Format&) const = default;

  uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  uint64_t unit() const { return uint64_t{1} << mantissa_bits; }  // of the exponent field
  uint64_t infinity() const { return sign() - unit(); }
  uint64_t one() const { return sign() / 2 - unit(); }
};

// A pair counts as an integer.
inline Format format_of(Kind kind) {
  switch (kind) {
    case Kind::f64: return {64, 52};
    case Kind::f32: return {32, 23};
    case Kind::f16: return {16, 10};
    case Kind::bf16: return {16, 7};
    default: return {64, 0};
  }
}

inline Format format_of(const Result& result) { return {result.bits, result.mantissa_bits}; }

class Sampler {
 public:
  static constexpr size_t kCount = 4096;
  static constexpr size_t kEdges = 28;

  explicit Sampler(Kind kind, unsigned seed) : kind_(kind), random_(seed) {}

  // The edge with this index, if there is one.
  uint64_t value(size_t index) {
    switch (kind_) {
      case Kind::f16x2: return pair(format_of(Kind::f16), index);
      case Kind::bf16x2: return pair(format_of(Kind::bf16), index);
      case Kind::integer: return integer(index);
      case Kind::order: return below(10) - 2;
      default: return real(format_of(kind_), index);
    }
  }

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }

  uint64_t pair(Format format, size_t index) {
    const uint64_t low = real(format, index);
    return low | real(format, below(2) == 0 ? index : kEdges) << 16;
  }

  uint64_t real(Format format, size_t index) {
    const uint64_t unit = format.unit();
    const uint64_t one = format.one();
    const uint64_t infinity = format.infinity();
    // clang-format off
    const uint64_t edges[kEdges / 2] = {
        0, 1, unit - 1, unit, infinity - 1, infinity, infinity + unit / 2,
        one - unit, one - 1, one, one + 1, one + unit / 2, one + unit + unit / 4, one + unit + unit / 2};
    // clang-format on
    if (index < kEdges) return edges[index / 2] | (index % 2 * format.sign());

    // Near 1, anywhere, or where an integer or a narrower float ends.
    constexpr int kLandmarks[] = {-150, -134, -127, -25, -24, -15, 7,  8,  14, 15,
                                  16,   23,   30,   31,  32,  52,  62, 63, 64, 127};
    const uint64_t exponents[] = {
        one / unit + below(7) - 4, one / unit + below(25) - 12, random_(),
        one / unit + static_cast<uint64_t>(kLandmarks[below(std::size(kLandmarks))])};
    const uint64_t exponent = exponents[below(4)] % (infinity / unit);
    return below(2) * format.sign() | exponent * unit | with_plain_tail(format.mantissa_bits) % unit;
  }

  uint64_t integer(size_t index) {
    // clang-format off
    constexpr uint64_t kHalf[kEdges / 2] = {
        0, 1, 31, 32, 33, 0x7f, 0x7fff, 0x7fffff, 0x1000001, 0x7f7f7f7f, 0x7fff7fff, 0x7fff8000, 0x7fffffff, INT64_MAX};
    // clang-format on
    if (index < kEdges) return index % 2 == 0 ? kHalf[index / 2] : ~kHalf[index / 2];
    const uint64_t bits = with_plain_tail(64);
    const uint64_t magnitude = below(2) == 0 ? bits : bits >> below(64);
    return below(2) == 0 ? magnitude : 0 - magnitude;
  }

  // Random bits. They often end in a run of zeros or ones, which makes ties and near ties.
  uint64_t with_plain_tail(int bits) {
    const uint64_t tail = (uint64_t{1} << below(static_cast<uint64_t>(bits))) - 1;
    const uint64_t head = random_();
    const uint64_t choices[] = {head, head, head & ~tail, head & ~tail, head | tail, (head & ~tail) | 1};
    return choices[below(std::size(choices))];
  }

  Kind kind_;
  std::mt19937_64 random_;
};

inline std::vector<Operands> samples_for(const Kind (&kinds)[3]) {
  constexpr size_t kEdges = Sampler::kEdges;
  Sampler x(kinds[0], 1);
  Sampler y(kinds[1], 2);
  Sampler z(kinds[2], 3);
  std::vector<Operands> samples;
  for (size_t i = 0; i < Sampler::kCount; ++i) {
    const bool is_edge = i < kEdges * kEdges;
    samples.push_back({x.value(is_edge ? i % kEdges : kEdges), y.value(i / kEdges),
                       z.value(is_edge ? i * i / 3 % kEdges : kEdges)});
  }
  return samples;
}

}  // namespace cupola::test
