// Python values as cupola_arg. `Arg` is one that is ready made: a slice, a typed scalar, a struct's head.
#pragma once

#include "library.h"

namespace cupola::python {

struct Arg {
  PyObject head;
  cupola_arg value;
  PyObject* owner;  // of the bytes that it points to
};
inline PyTypeObject* arg_type;

PyObject* new_arg(const cupola_arg& value, PyObject* owner = nullptr);

// The type of one of NumPy's scalars, and else CUPOLA_TYPE_NONE.
cupola_type numpy_scalar_type(PyObject* object);

// For an array, an Arg, a float, a complex, an int that fits 64 bits, or one of NumPy's scalars. For any
// other value it gives false and raises nothing, and Python then turns that into one of these.
bool to_plain_arg(PyObject* object, cupola_arg& arg);

// The same, but a bool is a typed scalar, as it is for NumPy's operators.
inline bool to_plain_operand(PyObject* object, cupola_arg& arg) {
  if (!PyBool_Check(object)) return to_plain_arg(object, arg);
  arg = cupola_arg_bool(object == Py_True ? 1 : 0);
  return true;
}

bool add_arg(PyObject* module);

}  // namespace cupola::python
