// The table of CUDA's Math API that table.py generates.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "conformance/math/values.cuh"

namespace cupola::test {

// What values an operand is tried with.
enum class Kind { f64, f32, f16, bf16, f16x2, bf16x2, integer, order };

// How far apart two results may be. Either limit will do.
struct Bound {
  double ulps = 0;
  double absolute = 0;
  bool holds_for_reference = true;
  bool holds_for_gpu = true;
};

struct Row {
  const char* expression;
  size_t operand_count;
  Kind operands[3];
  bool runs_on_gpu;
  Bound (*bound)(const Operands&);
  Result (*reference)(const Operands&);  // null if it needs the toolkit, and there is none
};

// One module. Its kernel is evaluate(int row, const Operands*, Result*).
struct Family {
  const char* name;
  const char* source;
  std::vector<Row> rows;
};

std::span<const Family> families();

// The functions that the toolkit's headers declare and no row calls. Empty if there is no toolkit.
std::vector<std::string> functions_without_a_row();

}  // namespace cupola::test
