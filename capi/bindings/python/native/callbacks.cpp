#include "callbacks.h"

#include "library.h"

namespace cupola::python {
namespace {

// The thread may be in the middle of raising an error, as when it drops an array while it unwinds.
template <class Action>
void with_gil(const Action& action) {
  const PyGILState_STATE state = PyGILState_Ensure();
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  action();
  if (PyErr_Occurred() != nullptr) PyErr_WriteUnraisable(nullptr);
  PyErr_Restore(type, value, traceback);
  PyGILState_Release(state);
}

void deliver_message(cupola_log_level level, const char* message, void* /*user*/) {
  with_gil([&] {
    const Ref callback = Ref::share(hooks.log_callback);
    if (callback.get() != Py_None) Py_XDECREF(PyObject_CallFunction(callback.get(), "iy", level, message));
  });
}

// Sends the log to the hook `log_callback`, or if that is None to standard error.
PyObject* route_log(PyObject* /*module*/, PyObject* /*nothing*/) {
  const cupola_log_callback callback = hooks.log_callback != Py_None ? deliver_message : nullptr;
  if (!succeeds([&] { return library.log_set_callback(callback, nullptr); })) return nullptr;
  Py_RETURN_NONE;
}

}  // namespace

void release_object(void* object) {
  with_gil([&] { Py_DECREF(static_cast<PyObject*>(object)); });
}

void run_callback(void* key) {
  with_gil([&] { Py_XDECREF(PyObject_CallFunction(hooks.run_callback, "N", PyLong_FromVoidPtr(key))); });
}

bool add_callbacks(PyObject* module) {
  static PyMethodDef functions[] = {{"route_log", route_log, METH_NOARGS}, {}};
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
