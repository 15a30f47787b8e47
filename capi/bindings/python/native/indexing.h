// array[key]. A key of slices, integers, None and ... takes no Python code; any other goes to the subclass.
#pragma once

#include "library.h"

namespace cupola::python {

PyObject* get_item(PyObject* self, PyObject* key);
int set_item(PyObject* self, PyObject* key, PyObject* value);

bool read(PyObject* object, cupola_index& index);
// From an array, a plain index, or the address, the shape and the type of a list on the host. That shape is
// the bytes of an array of i64.
bool read(PyObject* object, cupola_key_item& item);

}  // namespace cupola::python
