// Finds the results that the user still holds, and that are best computed along with an expression.
//
// After `lo, hi = min(x), max(x)`, reading `lo` may as well give `hi` too. But a held value may also be a
// named temporary that is never needed again, and to store that is a waste. So each rule here looks for a
// sign that it will be needed, and the planner then takes only those that cost no further kernel.
#pragma once

#include "array/graph/expression.h"

namespace cupola::array {

// The held nodes outside the expression that read one of its terms that no array holds. If the expression is
// evaluated without them, each of them keeps that work pending, and repeats it.
std::vector<NodePtr> sharers_of(const Expression& expression);

// Adds optional results to the expression, of those that were made in `capture`. What it gives keeps them
// alive.
std::vector<NodePtr> offer_companions(Expression& expression, const Capture* capture);

}  // namespace cupola::array
