// The element operations that a library's GEMM can do to its product before it stores it.
//
// In `maximum(2 * (a @ b) - c, 0)`, the product has the scale 2, the addend is the load of c with a negated
// scale of 1, and the result is rectified.
#pragma once

#include <optional>

#include "array/graph/expression.h"
#include "array/plan/kernel.h"

namespace cupola::array {

struct Epilogue {
  struct Scale {
    ValueId constant = kNoValue;  // none for 1
    bool is_negated = false;

    bool is_one() const { return constant == kNoValue && !is_negated; }
  };

  Scale product_scale;
  ValueId addend = kNoValue;  // a load
  Scale addend_scale;
  bool rectifies = false;
};

// Nothing unless a library can give all that the kernel stores, with the accuracy that Cupola states.
std::optional<Epilogue> library_epilogue(const Expression& expression, const FusedKernel& kernel);

}  // namespace cupola::array
