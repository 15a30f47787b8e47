#pragma once

#include "python.h"

namespace cupola::python {

// jit_call(context, jit, function, args) gives the tag and a tuple of the results. To record, it calls
// `function(stream, context, args)`, which gives the same two.
bool add_jit(PyObject* module);

}  // namespace cupola::python
