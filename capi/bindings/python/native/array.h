// `ArrayBase`: the part of `cupola.Array` that a loop of small steps spends its time in.
#pragma once

#include "handle.h"

namespace cupola::python {

struct Array {
  PyObject head;
  cupola_array handle;
  PyObject* context;
  // NumPy would give a scalar for it if it has no axes.
  bool is_result;

  // These change only with the handle, and are fetched by the first `describe`.
  cupola_type type;
  size_t rank;
  size_t count;
  const int64_t* sizes;
  PyObject* shape;  // as a tuple, once that is asked for
};

inline bool is_array(PyObject* object) {
  return reinterpret_cast<PyObject*>(Py_TYPE(object)) == hooks.array_type;
}
inline Array& as_array(PyObject* object) { return *reinterpret_cast<Array*>(object); }

// It releases `handle` if it fails.
PyObject* new_array(cupola_array handle, PyObject* context, bool is_result = false);
void release_array(cupola_array handle);

// Calls `make(stream, &handle)` without the GIL, on the current stream of `context`.
template <class Make>
PyObject* new_result(PyObject* context, const Make& make) {
  Place place;
  cupola_array made = nullptr;
  if (!find_place(context, place) || !succeeds([&] { return make(place.stream, &made); })) return nullptr;
  return new_array(made, place.context.get(), true);
}

bool fetch_description(Array& array);
inline bool describe(Array& array) { return array.type != CUPOLA_TYPE_NONE || fetch_description(array); }

bool add_array(PyObject* module);

}  // namespace cupola::python
