// An array's operators, and the calls of element operations.
#pragma once

#include "python.h"

namespace cupola::python {

std::span<const PyType_Slot> operator_slots();

bool add_operators(PyObject* module);

}  // namespace cupola::python
