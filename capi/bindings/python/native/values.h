// Single values, from Python with their checks, and back. What a value points to lives as long as its object.
#pragma once

#include <concepts>

#include "handle.h"

namespace cupola::python {

bool read(PyObject* object, int32_t& value);
bool read(PyObject* object, uint32_t& value);
bool read(PyObject* object, int64_t& value);
bool read(PyObject* object, uint64_t& value);
bool read(PyObject* object, double& value);
// From bytes or None.
bool read(PyObject* object, const char*& text);
// From an address or None.
bool read(PyObject* object, void*& pointer);
bool read(PyObject* object, cupola_arg& arg);
bool read(PyObject* object, cupola_slice& slice);
bool read(PyObject* object, cupola_chunks& chunks);
// From the tuple of its numbers after the size, with a slice or None for the window.
bool read(PyObject* object, cupola_launch_config& config);
// These are from a tuple of their fields.
bool read(PyObject* object, cupola_type_binding& binding);
bool read(PyObject* object, cupola_header& header);
bool read(PyObject* object, cupola_source& source);
bool read(PyObject* object, cupola_tune_parameter& parameter);

// From a Handle, an array, or None. A slice stands for its buffer.
bool read_handle(PyObject* object, void*& handle);

PyObject* to_python(const cupola_arg& arg);
PyObject* to_python(const cupola_slice& slice);
PyObject* to_python(const cupola_chunks& chunks);
inline PyObject* to_python(double value) { return PyFloat_FromDouble(value); }
inline PyObject* to_python(void* pointer) { return PyLong_FromVoidPtr(pointer); }
// Text need not be UTF-8, since it may hold a path. A record's caller chooses how to decode its bytes.
inline PyObject* to_python(const char* text) { return PyBytes_FromString(text != nullptr ? text : ""); }

template <std::integral Integer>
PyObject* to_python(Integer value) {
  return std::is_signed_v<Integer> ? PyLong_FromLongLong(static_cast<long long>(value))
                                   : PyLong_FromUnsignedLongLong(static_cast<unsigned long long>(value));
}

#define CUPOLA_CONVERT_HANDLE(kind)                                                                     \
  inline bool read(PyObject* object, cupola_##kind& handle) {                                           \
    void* value = nullptr;                                                                              \
    const bool is_read = read_handle(object, value);                                                    \
    handle = static_cast<cupola_##kind>(value);                                                         \
    return is_read;                                                                                     \
  }                                                                                                     \
  inline PyObject* to_python(cupola_##kind handle) {                                                    \
    return new_handle(                                                                                  \
        handle, [](void* value) { return library.kind##_release(static_cast<cupola_##kind>(value)); }); \
  }
CUPOLA_HANDLES(CUPOLA_CONVERT_HANDLE)
#undef CUPOLA_CONVERT_HANDLE

// A struct of results becomes an object with an attribute for each field.
#define CUPOLA_DECLARE_RECORD(type, fields) PyObject* to_python(const type& record);
CUPOLA_RECORDS(CUPOLA_DECLARE_RECORD)
#undef CUPOLA_DECLARE_RECORD

template <class T>
PyObject* to_python(const T* values, size_t count) {
  return tuple_of(count, [&](size_t index) { return to_python(values[index]); });
}

}  // namespace cupola::python
