// A Python function for each of the library's, named without "cupola_". roles.h says what each takes.
#pragma once

#include "python.h"

namespace cupola::python {

bool add_calls(PyObject* module);

}  // namespace cupola::python
