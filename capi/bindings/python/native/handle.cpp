#include "handle.h"

namespace cupola::python {
namespace {

Handle& as_handle(PyObject* object) { return *reinterpret_cast<Handle*>(object); }

void close_handle(Handle& handle) {
  if (const auto release = std::exchange(handle.release, nullptr))
    without_gil([&] { return release(handle.value); });
}

PyObject* default_stream_name;

}  // namespace

PyObject* new_handle(void* value, cupola_status (*release)(void*)) {
  auto* handle = allocate<Handle>(handle_type);
  if (handle == nullptr) {
    Handle orphan{.value = value, .release = release};
    close_handle(orphan);
    return nullptr;
  }
  handle->value = value;
  handle->release = release;
  return &handle->head;
}

bool find_place(PyObject* context, Place& place) {
  const Ref entered(PyObject_CallNoArgs(hooks.entered));
  if (!entered) return false;
  if (entered.get() == Py_None && PyDict_Size(hooks.in_progress) == 0) {
    place.owner = Ref(PyObject_GetAttr(context, default_stream_name));
    place.context = Ref::share(context);
  } else if (const Ref pair(PyObject_CallFunctionObjArgs(hooks.stream_of, context, nullptr)); pair) {
    place.owner = Ref::share(item_of(pair.get(), 0));
    place.context = Ref::share(item_of(pair.get(), 1));
  }
  if (!place.owner) return false;
  place.stream = static_cast<cupola_stream>(as_handle(place.owner.get()).value);
  return true;
}

bool add_handle(PyObject* module) {
  static PyMethodDef methods[] = {{"close",
                                   [](PyObject* self, PyObject*) {
                                     close_handle(as_handle(self));
                                     Py_RETURN_NONE;
                                   },
                                   METH_NOARGS},
                                  {"__reduce__",
                                   [](PyObject*, PyObject*) -> PyObject* {
                                     return refuse(CUPOLA_ERROR_TYPE_MISMATCH,
                                                   "an object of a device cannot be pickled or deep-copied");
                                   },
                                   METH_NOARGS},
                                  {}};
  static PyGetSetDef properties[] = {
      {"value", [](PyObject* self, void*) { return PyLong_FromVoidPtr(as_handle(self).value); }},
      {"is_open", [](PyObject* self, void*) { return PyBool_FromLong(as_handle(self).release != nullptr); }},
      {}};
  PyType_Slot slots[] = {slot(
                             Py_tp_dealloc,
                             +[](PyObject* self) {
                               close_handle(as_handle(self));
                               free_object(self);
                             }),
                         {Py_tp_methods, methods},
                         {Py_tp_getset, properties},
                         {}};
  default_stream_name = PyUnicode_InternFromString("_stream_handle");
  handle_type = add_type(module, {"cupola._native.Handle", sizeof(Handle), 0, Py_TPFLAGS_DEFAULT, slots});
  return default_stream_name != nullptr && handle_type != nullptr;
}

}  // namespace cupola::python
