// What JAX calls to launch a kernel. It runs on XLA's threads, and touches nothing of Python's.
#pragma once

#include "python.h"

namespace cupola::python {

bool add_xla(PyObject* module);

}  // namespace cupola::python
