#pragma once

#include "python.h"

namespace cupola::python {

// try_launch(context, kernel, grid, block, shared_bytes, args) queues a usual launch on the current stream.
// It gives False, and does nothing, for a launch that needs Python to flatten its arguments or word its
// error.
bool add_launch(PyObject* module);

}  // namespace cupola::python
