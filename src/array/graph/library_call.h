// Nodes that call a routine of the device's libraries.
//
// `values, vectors = eigh(a)` is one Call, whose value is a block of bytes with all that the routine writes,
// and a Result for each output. A Call is always stored, so it runs once whichever result is read first. A
// Result is only a load from that block, and fuses with what reads it.
#pragma once

#include <functional>

#include "array/graph/node.h"

namespace cupola::array {

// Loads a routine's library, and gives the bytes of workspace that it needs.
using PrepareRoutine = std::function<size_t(const backend::NodeRoutine&)>;

struct ResultType {
  Type type;
  Dims shape;
};

// One for each of `results`, of which none may be empty.
std::vector<Operand> call_routine(const backend::NodeRoutine& routine, const PrepareRoutine& prepare,
                                  std::vector<Operand> inputs, std::span<const ResultType> results);

// `value`, but spoiled as by a bad index wherever `status` is not 0. The status has the value's first axes,
// and `meaning` is one of IndexedAxis's labels.
Operand unless_failed(const Operand& value, const Operand& status, int64_t meaning);

}  // namespace cupola::array
