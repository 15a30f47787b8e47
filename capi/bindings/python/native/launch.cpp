#include "launch.h"

#include <algorithm>

#include "arg.h"
#include "values.h"

namespace cupola::python {
namespace {

PyObject* arg_name;

bool to_size(PyObject* object, size_t& size) {
  int overflow = 0;
  const long value = PyLong_CheckExact(object) ? PyLong_AsLongAndOverflow(object, &overflow) : -1;
  size = static_cast<size_t>(value);
  return value >= 0;
}

bool to_extent(PyObject* object, std::span<size_t, 3> extent) {
  std::ranges::fill(extent, 1);
  if (!PyTuple_CheckExact(object)) return to_size(object, extent[0]);
  bool is_plain = size_of(object) >= 1 && size_of(object) <= extent.size();
  for (size_t i = 0; is_plain && i < size_of(object); ++i) is_plain = to_size(item_of(object, i), extent[i]);
  return is_plain;
}

// A buffer, a slice or a typed scalar has an Arg ready.
bool to_launch_arg(PyObject* object, cupola_arg& arg) {
  if (to_plain_arg(object, arg)) return true;
  const Ref ready(PyObject_GetAttr(object, arg_name));
  if (!ready) PyErr_Clear();
  return ready && Py_IS_TYPE(ready.get(), arg_type) && to_plain_arg(ready.get(), arg);
}

// try_launch(context or stream, kernel, grid, block, shared_bytes, args, is_dependent)
PyObject* try_launch(PyObject* /*module*/, Arguments arguments) {
  cupola_kernel kernel = nullptr;
  Scratch<cupola_arg> args;
  if (!has_count(arguments, 7) || !read(arguments[1], kernel) || !args.resize(size_of(arguments[5])))
    return nullptr;
  const int is_dependent = PyObject_IsTrue(arguments[6]);
  if (is_dependent < 0) return nullptr;
  cupola_launch_config config{.struct_size = sizeof config,
                              .flags = is_dependent != 0 ? uint64_t{CUPOLA_LAUNCH_DEPENDENT} : 0};
  bool is_plain = to_extent(arguments[2], config.grid) && to_extent(arguments[3], config.block) &&
                  to_size(arguments[4], config.shared_bytes);
  for (size_t i = 0; is_plain && i < args.size(); ++i)
    is_plain = to_launch_arg(item_of(arguments[5], i), args[i]);
  if (!is_plain) Py_RETURN_FALSE;
  Place place;
  if (!(Py_IS_TYPE(arguments[0], handle_type) ? read(arguments[0], place.stream)
                                              : find_place(arguments[0], place)) ||
      !succeeds([&] { return library.launch(place.stream, kernel, &config, args.data(), args.size()); }))
    return nullptr;
  Py_RETURN_TRUE;
}

}  // namespace

bool add_launch(PyObject* module) {
  static PyMethodDef functions[] = {method<try_launch>("try_launch"), {}};
  arg_name = PyUnicode_InternFromString("_arg");
  return arg_name != nullptr && PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
