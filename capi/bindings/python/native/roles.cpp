#include "roles.h"

namespace cupola::python {

bool In<const char*>::take(Call& call) {
  PyObject* object = call.next();
  if (object == nullptr || (object == Py_None && call.has_defaults)) return object != nullptr;
  if (PyUnicode_Check(object)) {
    encoded = Ref(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"));
  } else if (PyBytes_Check(object)) {
    encoded = Ref::share(object);
  } else {
    refuse_type("text", object);
  }
  if (!encoded) return false;
  text = PyBytes_AsString(encoded.get());
  if (std::strlen(text) == size_of(encoded.get())) return true;
  return refuse(CUPOLA_ERROR_INVALID_VALUE, "the text holds a zero byte"), false;
}

bool StreamOrContext::take(Call& call) {
  PyObject* object = call.next();
  if (object == nullptr) return false;
  if (PyTuple_CheckExact(object) && size_of(object) == 2) {
    call.place.context = Ref::share(item_of(object, 1));
    return read(item_of(object, 0), stream);
  }
  if (Py_IS_TYPE(object, handle_type)) return read(object, stream);
  if (!find_place(object, call.place)) return false;
  stream = call.place.stream;
  return true;
}

Ref listed(PyObject* object) {
  if (PyTuple_CheckExact(object)) return Ref::share(object);
  if (!PyLong_Check(object)) {
    if (const Ref iterator(PyObject_GetIter(object)); iterator) return Ref(PySequence_Tuple(iterator.get()));
    if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) return Ref();
    PyErr_Clear();
  }
  return Ref(PyTuple_Pack(1, object));
}

bool note_length(Call& call, size_t length) {
  const size_t earlier = std::exchange(call.length, length).value_or(length);
  if (earlier != length)
    refuse(CUPOLA_ERROR_INVALID_VALUE, "lists of %zu and %zu do not pair up", earlier, length);
  return earlier == length;
}

bool Arrays::take(Call& call) {
  contexts = call.next();
  if (contexts != nullptr && !PyTuple_Check(contexts)) return refuse_type("a tuple", contexts), false;
  return contexts != nullptr && handles.resize(size_of(contexts));
}

PyObject* Arrays::give(Call& /*call*/) {
  PyObject* arrays = tuple_of(handles.size(), [&](size_t index) {
    return new_array(std::exchange(handles[index], nullptr), item_of(contexts, index));
  });
  for (size_t i = 0; arrays == nullptr && i < handles.size(); ++i) release_array(handles[i]);
  return arrays;
}

}  // namespace cupola::python
