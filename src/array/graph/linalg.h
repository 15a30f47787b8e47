// Factorizations of the matrices in an array's last two axes.
#pragma once

#include "array/graph/library_call.h"

namespace cupola::array {

Operand cholesky(const Operand& operand, bool upper, const PrepareRoutine& prepare);

// The eigenvalues and the eigenvectors.
std::vector<Operand> eigh(const Operand& operand, const PrepareRoutine& prepare);

}  // namespace cupola::array
