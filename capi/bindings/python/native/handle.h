// `Handle`, which owns one of the library's handles, and releases it when it is collected or closed.
//
// A handle has its owner before Python runs again, so an interrupt cannot leak it.
#pragma once

#include "library.h"

namespace cupola::python {

struct Handle {
  PyObject head;
  void* value;                      // which stays after a close, so that a later use is named as that
  cupola_status (*release)(void*);  // null once it is closed, and for one that is only borrowed
};
inline PyTypeObject* handle_type;

// It releases `value` if it fails.
PyObject* new_handle(void* value, cupola_status (*release)(void*));

// The stream for work on a context, and the context of that work's results.
struct Place {
  cupola_stream stream = nullptr;
  Ref context;
  Ref owner;  // of the stream
};
bool find_place(PyObject* context, Place& place);

bool add_handle(PyObject* module);

}  // namespace cupola::python
