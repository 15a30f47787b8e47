// What each parameter of a C function is to Python. declare.py picks a role for each, and calls.cpp makes a
// Python function of those.
//
// cupola_array_zeros(stream, type, shape, rank, &out) has the roles StreamOrContext, In, List, Length and
// Out. So Python calls `array_zeros(context, type, (2, 3))`, and gets the array.
//
// A role's `take` reads its Python argument, if it has one, and `get` gives the C one. An output's `give`
// makes its result after a call that succeeded.
#pragma once

#include <optional>
#include <tuple>

#include "array.h"
#include "callbacks.h"
#include "indexing.h"
#include "values.h"

namespace cupola::python {

// What the roles of one call share.
struct Call {
  // Null once they are used up, which is an error.
  PyObject* next() {
    if (arguments.empty()) return PyErr_Format(PyExc_TypeError, "the call has too few arguments");
    return std::exchange(arguments, arguments.subspan(1))[0];
  }

  Arguments arguments;
  std::optional<size_t> length;  // of the lists since the last Length
  bool has_defaults = false;     // for text that is None
  void* user = nullptr;
  Place place;  // its context is that of the results
};

template <class T>
struct In {
  bool take(Call& call) {
    PyObject* object = call.next();
    if (object == nullptr || !read(object, value)) return false;
    if (is_array(object) && !call.place.context) call.place.context = Ref::share(as_array(object).context);
    return true;
  }
  T get() { return value; }

  T value{};
};

// From a str too, which is encoded as UTF-8.
template <>
struct In<const char*> {
  bool take(Call& call);
  const char* get() const { return text; }

  Ref encoded;
  const char* text = nullptr;
};

template <class T>
struct Pointer : In<T> {
  const T* get() { return &this->value; }
};

// A stream's handle; a context, for its current stream; or a pair of the two, for a result's sake.
struct StreamOrContext {
  bool take(Call& call);
  cupola_stream get() const { return stream; }

  cupola_stream stream = nullptr;
};

// The items as a tuple. One integer, or an array of no axes, counts as a list of one.
Ref listed(PyObject* object);
bool note_length(Call& call, size_t length);

// From an iterable, or None for a null pointer.
template <class T>
struct List {
  bool take(Call& call) {
    PyObject* object = call.next();
    if (object == nullptr || object == Py_None) return object != nullptr;
    items = listed(object);
    if (!items || !values.resize(size_of(items.get()))) return false;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!read(item_of(items.get(), i), values[i])) return false;
    }
    return note_length(call, values.size());
  }
  const T* get() { return items ? values.data() : nullptr; }

  Ref items;
  Scratch<T> values;
};

// From any object that has a contiguous buffer.
template <class Address>
struct Bytes {
  ~Bytes() { PyBuffer_Release(&view); }
  bool take(Call& call) {
    PyObject* object = call.next();
    const int flags = std::is_const_v<std::remove_pointer_t<Address>> ? PyBUF_SIMPLE : PyBUF_WRITABLE;
    if (object == nullptr || PyObject_GetBuffer(object, &view, flags) != 0) return false;
    call.length = static_cast<size_t>(view.len);
    return true;
  }
  Address get() const { return view.buf; }

  Py_buffer view{};
};

struct Length {
  bool take(Call& call) {
    value = std::exchange(call.length, std::nullopt).value_or(0);
    return true;
  }
  size_t get() const { return value; }

  size_t value = 0;
};

// From an object to keep alive until the library is done with it.
struct Release {
  ~Release() { Py_XDECREF(lent); }
  bool take(Call& call) {
    call.user = lent = Py_XNewRef(call.next());
    return lent != nullptr;
  }
  static cupola_release_callback get() { return release_object; }
  void commit() { lent = nullptr; }

  PyObject* lent = nullptr;
};

// From the key that the hook `run_callback` is to get.
struct StreamCallback {
  static bool take(Call& call) {
    PyObject* key = call.next();
    return key != nullptr && read(key, call.user);
  }
  static cupola_stream_callback get() { return run_callback; }
};

struct User {
  bool take(Call& call) {
    value = call.user;
    return true;
  }
  void* get() const { return value; }

  void* value = nullptr;
};

// From a tuple with an item for each of the fields' own roles.
template <class T, class... Fields>
struct Options {
  bool take(Call& call) {
    PyObject* tuple = call.next();
    if (tuple == nullptr) return false;
    std::array<PyObject*, sizeof...(Fields)> items{};
    if (!PyTuple_Check(tuple) || size_of(tuple) > items.size()) return refuse_type("a tuple", tuple), false;
    for (size_t i = 0; i < size_of(tuple); ++i) items[i] = item_of(tuple, i);
    Call own{.arguments = {items.data(), size_of(tuple)}, .has_defaults = true};
    return std::apply([&](auto&... each) { return (each.take(own) && ...); }, fields);
  }
  const T* get() {
    value = std::apply([](auto&... each) { return T{sizeof(T), each.get()...}; }, fields);
    return &value;
  }

  std::tuple<Fields...> fields;
  T value{};
};

template <class T>
struct Out {
  static bool take(Call& /*call*/) { return true; }
  T* get() {
    if constexpr (requires { value.struct_size; }) value.struct_size = sizeof value;
    return &value;
  }
  PyObject* give(Call& call) {
    if constexpr (std::is_same_v<T, cupola_array>) {
      return new_array(value, call.place.context.get());
    } else if constexpr (std::is_same_v<T, const char*>) {
      return PyUnicode_DecodeUTF8(value, static_cast<Py_ssize_t>(std::strlen(value)), "replace");
    } else {
      return to_python(value);
    }
  }

  T value{};
};

// Several new handles, as a tuple. Python gives their number.
template <class T>
struct Handles {
  bool take(Call& call) {
    PyObject* object = call.next();
    size_t count = 0;
    return object != nullptr && read(object, count) && handles.resize(count);
  }
  T* get() { return handles.data(); }
  PyObject* give(Call& /*call*/) { return to_python(handles.data(), handles.size()); }

  Scratch<T> handles;
};

// Several new arrays, as a tuple. Python gives a tuple of their contexts.
struct Arrays {
  bool take(Call& call);
  cupola_array* get() { return handles.data(); }
  PyObject* give(Call& call);

  PyObject* contexts = nullptr;
  Scratch<cupola_array> handles;
};

}  // namespace cupola::python
