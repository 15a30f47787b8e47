// DLPack's capsules. Each holds a tensor until a consumer claims it, by renaming the capsule.
#pragma once

#include "python.h"

namespace cupola::python {

bool add_capsules(PyObject* module);

}  // namespace cupola::python
