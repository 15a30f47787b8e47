// What the library calls back, on any thread. An exception in one is printed and dropped.
#pragma once

#include "python.h"

namespace cupola::python {

// Drops a reference to `object`.
void release_object(void* object);
// Calls the hook `run_callback` with `key`.
void run_callback(void* key);

bool add_callbacks(PyObject* module);

}  // namespace cupola::python
