#pragma once

#include "array/graph/library_call.h"
#include "array/launch/array.h"

namespace cupola::array {

using MakeResults = std::function<std::vector<Operand>(const Operand&, const PrepareRoutine&)>;

// The results of a routine that has a status. Outside a capture it waits for that, since a program may try a
// factorization to learn whether there is one.
std::vector<std::shared_ptr<Array>> run_routine(Stream& stream, const Array& input, const MakeResults& make);

}  // namespace cupola::array
