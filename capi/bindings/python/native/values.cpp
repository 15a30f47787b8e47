#include "values.h"

#include "arg.h"
#include "array.h"

namespace cupola::python {
namespace {

template <class Integer>
bool read_integer(PyObject* object, Integer& value) {
  if (!PyLong_CheckExact(object) && PyIndex_Check(object) == 0)
    return refuse_type("an integer", object), false;
  const Ref number(PyNumber_Index(object));
  if (!number) {
    if (PyErr_ExceptionMatches(PyExc_TypeError) != 0) PyErr_Clear(), refuse_type("an integer", object);
    return false;
  }
  int overflow = 0;
  const long long narrow = PyLong_AsLongLongAndOverflow(number.get(), &overflow);
  value = static_cast<Integer>(narrow);
  if (overflow == 0 && std::in_range<Integer>(narrow)) return true;
  if (overflow > 0 && std::is_same_v<Integer, uint64_t>) {
    value = static_cast<Integer>(PyLong_AsUnsignedLongLong(number.get()));
    if (PyErr_Occurred() == nullptr) return true;
    PyErr_Clear();
  }
  const bool is_negative = std::is_unsigned_v<Integer> && (overflow == 0 ? narrow < 0 : overflow < 0);
  refuse(CUPOLA_ERROR_OUT_OF_RANGE, is_negative ? "%S is negative" : "%S is out of range", number.get());
  return false;
}

template <class... Fields>
bool read_fields(PyObject* tuple, Fields&... fields) {
  if (!PyTuple_Check(tuple) || size_of(tuple) != sizeof...(fields))
    return refuse_type("a tuple", tuple), false;
  size_t next = 0;
  return (read(item_of(tuple, next++), fields) && ...);
}

class Record {
 public:
  template <class T>
  void add(const char* name, const T& field) {
    if constexpr (std::is_array_v<T> && !std::is_same_v<std::remove_extent_t<T>, char>) {
      add(name, field, std::size(field));
    } else if (object_) {
      set(name, Ref(to_python(field)));
    }
  }
  template <class T>
  void add(const char* name, const T* values, size_t count) {
    if (!object_) return;
    if constexpr (std::is_void_v<T>) {
      set(name,
          Ref(PyBytes_FromStringAndSize(static_cast<const char*>(values), static_cast<Py_ssize_t>(count))));
    } else {
      set(name, Ref(to_python(values, count)));
    }
  }
  PyObject* finish() { return object_.release(); }

 private:
  static PyObject* blank() {
    static PyObject* type = nullptr;
    if (type == nullptr) {
      const Ref types(PyImport_ImportModule("types"));
      type = types ? PyObject_GetAttrString(types.get(), "SimpleNamespace") : nullptr;
    }
    return type != nullptr ? PyObject_CallNoArgs(type) : nullptr;
  }

  void set(const char* name, const Ref& value) {
    if (!value || PyObject_SetAttrString(object_.get(), name, value.get()) != 0) object_ = Ref();
  }

  Ref object_{blank()};
};

}  // namespace

bool read(PyObject* object, int32_t& value) { return read_integer(object, value); }
bool read(PyObject* object, uint32_t& value) { return read_integer(object, value); }
bool read(PyObject* object, int64_t& value) { return read_integer(object, value); }
bool read(PyObject* object, uint64_t& value) { return read_integer(object, value); }

bool read(PyObject* object, double& value) {
  if (PyType_GetSlot(Py_TYPE(object), Py_nb_float) == nullptr) return refuse_type("a number", object), false;
  value = PyFloat_AsDouble(object);
  return PyErr_Occurred() == nullptr;
}

bool read(PyObject* object, const char*& text) {
  text = nullptr;
  if (object == Py_None) return true;
  if (!PyBytes_Check(object)) return refuse_type("text", object), false;
  text = PyBytes_AsString(object);
  return true;
}

bool read(PyObject* object, void*& pointer) {
  uint64_t address = 0;
  if (object != Py_None && !read(object, address)) return false;
  pointer = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  return true;
}

bool read(PyObject* object, cupola_arg& arg) {
  if (to_plain_arg(object, arg)) return true;
  if (!PyLong_Check(object)) return refuse_type("an argument", object), false;
  const Ref bits(PyObject_CallMethod(object, "bit_length", nullptr));
  if (bits) refuse(CUPOLA_ERROR_OUT_OF_RANGE, "an integer of %S bits does not fit any type", bits.get());
  return false;
}

bool read(PyObject* object, cupola_slice& slice) {
  if (object == Py_None) return slice = {}, true;
  if (!Py_IS_TYPE(object, arg_type)) return refuse_type("a slice", object), false;
  slice = reinterpret_cast<Arg*>(object)->value.value.slice;
  return true;
}

bool read(PyObject* object, cupola_chunks& chunks) {
  if (!PyBytes_Check(object) || size_of(object) != sizeof chunks) return refuse_type("chunks", object), false;
  std::memcpy(&chunks, PyBytes_AsString(object), sizeof chunks);
  return true;
}

bool read(PyObject* object, cupola_launch_config& config) {
  config.struct_size = sizeof config;
  auto& [struct_size, grid, block, shared_bytes, cluster, flags, priority, carveout, window, hits, padding] =
      config;
  return read_fields(object, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
                     cluster[0], cluster[1], cluster[2], flags, priority, carveout, window, hits);
}

bool read(PyObject* object, cupola_type_binding& binding) {
  return read_fields(object, binding.name, binding.type, binding.uses);
}

bool read(PyObject* object, cupola_header& header) { return read_fields(object, header.name, header.text); }

bool read(PyObject* object, cupola_source& source) { return read_fields(object, source.name, source.text); }

bool read(PyObject* object, cupola_tune_parameter& parameter) {
  return read_fields(object, parameter.name, parameter.values);
}

bool read_handle(PyObject* object, void*& handle) {
  if (is_array(object)) {
    handle = as_array(object).handle;
  } else if (Py_IS_TYPE(object, handle_type)) {
    handle = reinterpret_cast<Handle*>(object)->value;
  } else if (Py_IS_TYPE(object, arg_type)) {
    handle = reinterpret_cast<Arg*>(object)->value.value.slice.buffer;
  } else if (object != Py_None) {
    return refuse_type("one of Cupola's objects", object), false;
  }
  return true;
}

PyObject* to_python(const cupola_arg& arg) { return new_arg(arg); }
PyObject* to_python(const cupola_slice& slice) { return new_arg(cupola_arg_slice(slice)); }
PyObject* to_python(const cupola_chunks& chunks) {
  return PyBytes_FromStringAndSize(reinterpret_cast<const char*>(&chunks), sizeof chunks);
}

#define CUPOLA_FIELD(name) made.add(#name, record.name);
#define CUPOLA_SIZED_FIELD(name, count) made.add(#name, record.name, record.count);
#define CUPOLA_DEFINE_RECORD(type, fields)  \
  PyObject* to_python(const type& record) { \
    Record made;                            \
    fields return made.finish();            \
  }
CUPOLA_RECORDS(CUPOLA_DEFINE_RECORD)
#undef CUPOLA_DEFINE_RECORD
#undef CUPOLA_SIZED_FIELD
#undef CUPOLA_FIELD

}  // namespace cupola::python
