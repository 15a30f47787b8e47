// CPython's stable ABI, with the few helpers that every file needs.
//
// The module is built without exceptions. A function that fails sets Python's error, and gives null or false.
// That also keeps destructors from running without the GIL when Python ends a daemon thread at exit.
#pragma once

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace cupola::python {

// Owns one reference, or none.
class Ref {
 public:
  Ref() = default;
  explicit Ref(PyObject* owned) : object_(owned) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }

  static Ref share(PyObject* borrowed) { return Ref(Py_NewRef(borrowed)); }

  explicit operator bool() const { return object_ != nullptr; }
  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_ = nullptr;
};

// Room for the plain values of one call. The usual few need no allocation.
template <class T, size_t Usual = 8>
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (data_ != usual_.data()) PyMem_Free(data_);
  }

  // Call it once.
  bool resize(size_t size) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
    if (size > Usual) data_ = static_cast<T*>(PyMem_Calloc(size, sizeof(T)));
    size_ = data_ != nullptr ? size : 0;
    return data_ != nullptr || PyErr_NoMemory() != nullptr;
  }

  T* data() { return data_; }
  size_t size() const { return size_; }
  T& operator[](size_t index) { return data_[index]; }

 private:
  std::array<T, Usual> usual_;
  T* data_ = usual_.data();
  size_t size_ = 0;
};

// Any call of the library may wait: for a compile, or for a stream whose callback needs the GIL.
template <class Action>
auto without_gil(const Action& action) {
  PyThreadState* const state = PyEval_SaveThread();
  const auto result = action();
  PyEval_RestoreThread(state);
  return result;
}

using Arguments = std::span<PyObject* const>;

// A table of methods holds each under one type, and its flags say which is the real one.
template <class Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

// The entry of a table of methods, for a `PyObject* function(PyObject* self, Arguments)`.
template <auto Function>
PyMethodDef method(const char* name, const char* doc = nullptr) {
  const auto call = +[](PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
    return Function(self, Arguments(arguments, static_cast<size_t>(count)));
  };
  return {name, as_method(call), METH_FASTCALL, doc};
}

inline bool has_count(Arguments arguments, size_t wanted) {
  if (arguments.size() != wanted)
    PyErr_Format(PyExc_TypeError, "expected %zu arguments, but got %zu", wanted, arguments.size());
  return arguments.size() == wanted;
}

template <class Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

template <class T>
T* allocate(PyTypeObject* type) {
  return reinterpret_cast<T*>(PyType_GenericAlloc(type, 0));
}

// The end of a `tp_dealloc`.
inline void free_object(PyObject* object) {
  PyTypeObject* const type = Py_TYPE(object);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(object);
  Py_DECREF(type);
}

inline PyTypeObject* add_type(PyObject* module, PyType_Spec spec) {
  auto* type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  return type != nullptr && PyModule_AddType(module, type) == 0 ? type : nullptr;
}

// `make_item(index)` gives a new reference, or null after a failure.
template <class Make>
PyObject* tuple_of(size_t count, const Make& make_item) {
  Ref tuple(PyTuple_New(static_cast<Py_ssize_t>(count)));
  for (size_t i = 0; tuple && i < count; ++i) {
    PyObject* item = make_item(i);
    if (item == nullptr) return nullptr;
    PyTuple_SetItem(tuple.get(), static_cast<Py_ssize_t>(i), item);
  }
  return tuple.release();
}

inline size_t size_of(PyObject* tuple) { return static_cast<size_t>(Py_SIZE(tuple)); }
inline PyObject* item_of(PyObject* tuple, size_t index) {
  return PyTuple_GetItem(tuple, static_cast<Py_ssize_t>(index));
}

}  // namespace cupola::python
