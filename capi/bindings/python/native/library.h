// libcupola, which is opened at run time so that CUPOLA_LIBRARY can choose it, and its errors.
#pragma once

#include "python.h"
// Python's header must come before any other.
#include <cupola/cupola.h>

#include "declarations.h"

namespace cupola::python {

struct Library {
#define CUPOLA_DECLARE(name) decltype(&cupola_##name) name;
  CUPOLA_FUNCTIONS(CUPOLA_DECLARE)
#undef CUPOLA_DECLARE
};
inline Library library;

// What the package hands to `set_hooks`, for the cases that are rare enough to leave to Python.
struct Hooks {
  PyObject* errors;        // by status
  PyObject* array_type;    // the subclass of ArrayBase of which each array is
  PyObject* dtype_of;      // (id) -> DType
  PyObject* scalar_types;  // the id of each of NumPy's scalar types
  PyObject* entered;       // () -> None unless inside `with stream:`
  PyObject* in_progress;   // empty unless there is a capture or a fusion scope
  PyObject* stream_of;     // (context) -> (handle, context)
  PyObject* context_for;   // (None) -> the context for a new array
  PyObject* run_callback;  // (key)
  PyObject* log_callback;  // (level, message)
};
inline Hooks hooks;

// Raises the error of the thread's last call.
std::nullptr_t raise(cupola_status status);
// Raises that status's error, with a message as PyErr_Format takes it.
template <class... Values>
std::nullptr_t refuse(cupola_status status, const char* format, Values... values) {
  const Ref key(PyLong_FromLong(status));
  PyObject* type = key ? PyDict_GetItem(hooks.errors, key.get()) : nullptr;
  PyErr_Format(type != nullptr ? type : PyExc_RuntimeError, format, values...);
  return nullptr;
}
// "expected `wanted`, but got int".
std::nullptr_t refuse_type(const char* wanted, PyObject* given);

// Makes the call without the GIL, and raises its error.
template <class Action>
bool succeeds(const Action& action) {
  const cupola_status status = without_gil(action);
  if (status != CUPOLA_OK) raise(status);
  return status == CUPOLA_OK;
}

bool add_library(PyObject* module);

}  // namespace cupola::python
