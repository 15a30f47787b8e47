// Arrays that are computed from their elements' positions, and so need no memory until they are stored.
#pragma once

#include "array/graph/elementwise.h"

namespace cupola::array {

// 0, 1, 2 and so on in row-major order, as i64.
Operand positions(const Dims& shape);

Operand full(std::string_view operation, Type type, const Dims& shape, Input value);
Operand arange(Type type, int64_t start, int64_t stop, int64_t step);
Operand arange(Type type, double start, double stop, double step);
Operand linspace(Type type, double start, double stop, int64_t count, bool endpoint);
Operand eye(Type type, int64_t rows, int64_t columns, int64_t diagonal);
std::vector<Operand> meshgrid(std::span<const Operand> vectors, bool cartesian);

struct Seed {
  // One from the operating system.
  static Seed fresh();

  uint64_t value;
  bool advances = false;  // with each replay of a graph or of a function under jit
};

// Philox's words, of u32 or u64.
Operand random_words(Type type, int64_t count, Seed seed);
Operand uniform(Type type, const Dims& shape, Seed seed);
Operand normal(Type type, const Dims& shape, Seed seed);

}  // namespace cupola::array
