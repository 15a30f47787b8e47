#include "arg.h"

#include <algorithm>

#include "array.h"
#include "values.h"

namespace cupola::python {
namespace {

cupola_arg& value_of(PyObject* self) { return reinterpret_cast<Arg*>(self)->value; }

bool integer_to_arg(PyObject* integer, cupola_arg& arg) {
  int overflow = 0;
  arg = cupola_arg_int(PyLong_AsLongLongAndOverflow(integer, &overflow));
  if (overflow <= 0) return overflow == 0;
  arg = cupola_arg_uint(PyLong_AsUnsignedLongLong(integer));
  if (PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
}

bool scalar_to_arg(cupola_type type, PyObject* bytes, cupola_arg& arg) {
  Py_buffer view;
  if (PyObject_GetBuffer(bytes, &view, PyBUF_SIMPLE) != 0) return false;
  arg = cupola_arg_blank(CUPOLA_ARG_SCALAR, type);
  std::memcpy(&arg.value, view.buf, std::min(static_cast<size_t>(view.len), sizeof arg.value));
  PyBuffer_Release(&view);
  return true;
}

// scalar_arg(type, bytes)
PyObject* scalar_arg(PyObject* /*module*/, Arguments arguments) {
  cupola_type type = 0;
  cupola_arg arg;
  if (!has_count(arguments, 2) || !read(arguments[0], type) || !scalar_to_arg(type, arguments[1], arg))
    return nullptr;
  return new_arg(arg);
}

// words_arg(kind, first, second), for an address, a pack, or the count and the alignment of some members.
PyObject* words_arg(PyObject* /*module*/, Arguments arguments) {
  cupola_arg arg = cupola_arg_blank(0, CUPOLA_TYPE_NONE);
  const bool is_read = has_count(arguments, 3) && read(arguments[0], arg.kind) &&
                       read(arguments[1], arg.value.words[0]) && read(arguments[2], arg.value.words[1]);
  return is_read ? new_arg(arg) : nullptr;
}

// bytes_arg(bytes, alignment)
PyObject* bytes_arg(PyObject* /*module*/, Arguments arguments) {
  const char* data = has_count(arguments, 2) ? PyBytes_AsString(arguments[0]) : nullptr;
  if (data == nullptr) return nullptr;
  cupola_arg arg = cupola_arg_bytes(data, size_of(arguments[0]));
  return read(arguments[1], arg.value.bytes.alignment) ? new_arg(arg, arguments[0]) : nullptr;
}

}  // namespace

PyObject* new_arg(const cupola_arg& value, PyObject* owner) {
  auto* arg = allocate<Arg>(arg_type);
  if (arg == nullptr) return nullptr;
  arg->value = value;
  arg->owner = Py_XNewRef(owner);
  return &arg->head;
}

cupola_type numpy_scalar_type(PyObject* object) {
  PyObject* id = PyDict_GetItem(hooks.scalar_types, reinterpret_cast<PyObject*>(Py_TYPE(object)));
  return id != nullptr ? static_cast<cupola_type>(PyLong_AsLong(id)) : CUPOLA_TYPE_NONE;
}

bool to_plain_arg(PyObject* object, cupola_arg& arg) {
  if (is_array(object)) {
    arg = cupola_arg_array(as_array(object).handle);
  } else if (PyFloat_CheckExact(object)) {
    arg = cupola_arg_real(PyFloat_AsDouble(object));
  } else if (PyLong_CheckExact(object)) {
    return integer_to_arg(object, arg);
  } else if (PyComplex_CheckExact(object)) {
    arg = cupola_arg_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
  } else if (Py_IS_TYPE(object, arg_type)) {
    arg = value_of(object);
  } else if (const cupola_type type = numpy_scalar_type(object);
             type == CUPOLA_TYPE_NONE || !scalar_to_arg(type, object, arg)) {
    PyErr_Clear();
    return false;
  }
  return true;
}

bool add_arg(PyObject* module) {
  static PyGetSetDef properties[] = {
      {"bytes",
       [](PyObject* self, void*) {
         const cupola_arg& arg = value_of(self);
         return PyBytes_FromStringAndSize(reinterpret_cast<const char*>(&arg.value), sizeof arg.value);
       }},
      {"kind", [](PyObject* self, void*) { return to_python(value_of(self).kind); }},
      {"count", [](PyObject* self, void*) { return to_python(value_of(self).value.slice.count); }},
      {"type", [](PyObject* self, void*) { return to_python(value_of(self).value.slice.type); }},
      {"flags", [](PyObject* self, void*) { return to_python(value_of(self).value.slice.flags); }},
      {}};
  static PyMethodDef functions[] = {
      method<scalar_arg>("scalar_arg"), method<words_arg>("words_arg"), method<bytes_arg>("bytes_arg"), {}};
  PyType_Slot slots[] = {slot(
                             Py_tp_dealloc,
                             +[](PyObject* self) {
                               Py_XDECREF(reinterpret_cast<Arg*>(self)->owner);
                               free_object(self);
                             }),
                         {Py_tp_getset, properties},
                         {}};
  arg_type = add_type(module, {"cupola._native.Arg", sizeof(Arg), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
  return arg_type != nullptr && PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
