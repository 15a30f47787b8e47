// The arguments of one call under jit, as a recording sees them.
//
// Arrays whose bytes overlap form one area. A recording knows where each array is within its area, and each
// call says where the areas are. So `f(x[1:], x[:-1])` has one area, and needs another recording than `f(y,
// z)`.
#pragma once

#include "array/graph/formulas.h"
#include "array/launch/session.h"

namespace cupola::array {

struct ByteRange {
  backend::Address begin = 0;
  backend::Address end = 0;

  size_t size() const { return end - begin; }
  auto operator<=>(const ByteRange&) const = default;
};

// Sorted, and with no two that overlap.
class ByteRanges {
 public:
  ByteRanges() = default;
  explicit ByteRanges(std::vector<ByteRange> any);

  std::span<const ByteRange> all() const { return ranges_; }
  // The first that overlaps `range`.
  std::optional<size_t> find(const ByteRange& range) const;

 private:
  std::vector<ByteRange> ranges_;
};

// An array, a float, or any other number.
using JitArgument = std::variant<const Array*, Real, cupola_arg>;

struct Binding {
  struct BoundArray {
    const Array* array;
    std::shared_ptr<Buffer> buffer;
    ByteRange range;
    // None if it has no elements, or if it overlaps memory that the function reaches by itself. The recording
    // then has the array's own address.
    std::optional<size_t> area;
  };

  // It evaluates the arrays. `reached` is the memory that the function is known to reach by itself.
  Binding(Stream& stream, std::span<const JitArgument> arguments, const ByteRanges& reached);

  std::vector<BoundArray> arrays;
  std::vector<ByteRange> areas;  // in the order of their first arrays
  std::vector<double> reals;
  Digest key{};

 private:
  void find_areas(const ByteRanges& reached);
};

}  // namespace cupola::array
