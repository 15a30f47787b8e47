#pragma once

#include "array/functions/functions.h"

namespace cupola::array {

// The places where an array is not 0, in row-major order. The host waits for their count, and for nothing
// else.
class Mask {
 public:
  Mask(Invocation& invocation, std::string_view operation, const Operand& truths);

  Operand positions() const;
  // Of an array with as many elements as the mask.
  Operand elements_of(const Operand& operand) const;

 private:
  Invocation& invocation_;
  Operand mask_;
  backend::CountTrue counting_;
  Operand counts_;
  int64_t count_ = 0;
};

}  // namespace cupola::array
