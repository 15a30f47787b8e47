#include "jit.h"

#include "arg.h"
#include "roles.h"

namespace cupola::python {
namespace {

// The room for them is on the stack.
constexpr size_t kMostResults = 4096;

struct Callee {
  PyObject* function;
  PyObject* context;
};

// The library lends the handles of arguments and takes over those of results, so each is copied.
cupola_status copy_handle(cupola_array array, cupola_array* copy) {
  return library.array_index(array, nullptr, 0, copy);
}

PyObject* to_stand_in(const cupola_arg& arg, PyObject* context) {
  if (arg.kind != CUPOLA_ARG_ARRAY) return to_python(arg);
  cupola_array copy = nullptr;
  const cupola_status status = copy_handle(arg.value.array, &copy);
  return status == CUPOLA_OK ? new_array(copy, context) : raise(status);
}

bool take_results(PyObject* pair, cupola_jit_results& results) {
  unsigned long long tag = 0;
  PyObject* arrays = nullptr;
  if (PyArg_ParseTuple(pair, "KO!", &tag, &PyTuple_Type, &arrays) == 0) return false;
  if (size_of(arrays) > results.capacity)
    return refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, "jit: a function may return at most %zu arrays",
                  results.capacity),
           false;
  results.tag = tag;
  for (; results.count < size_of(arrays); ++results.count) {
    const cupola_status status =
        copy_handle(as_array(item_of(arrays, results.count)).handle, &results.arrays[results.count]);
    if (status == CUPOLA_OK) continue;
    raise(status);
    while (results.count > 0) release_array(results.arrays[--results.count]);
    return false;
  }
  return true;
}

// An exception stays set while the library returns, and is then the call's.
cupola_status call_function(cupola_stream stream, const cupola_arg* args, size_t count,
                            cupola_jit_results* results, void* user) {
  const Callee& callee = *static_cast<Callee*>(user);
  const PyGILState_STATE state = PyGILState_Ensure();
  const bool has_results = [&] {
    const Ref handle(new_handle(stream, nullptr));
    const Ref stand_ins(
        handle ? tuple_of(count, [&](size_t index) { return to_stand_in(args[index], callee.context); })
               : nullptr);
    const Ref pair(stand_ins ? PyObject_CallFunctionObjArgs(callee.function, handle.get(), callee.context,
                                                            stand_ins.get(), nullptr)
                             : nullptr);
    return pair && take_results(pair.get(), *results);
  }();
  PyGILState_Release(state);
  return has_results ? CUPOLA_OK : CUPOLA_ERROR_INVALID_STATE;
}

PyObject* jit_call(PyObject* /*module*/, Arguments arguments) {
  Call call{.arguments = arguments};
  StreamOrContext stream;
  In<cupola_jit> jit;
  List<cupola_arg> args;
  if (!has_count(arguments, 4) || !stream.take(call) || !jit.take(call)) return nullptr;
  Callee callee{call.next(), call.place.context.get()};
  if (!args.take(call)) return nullptr;

  std::array<cupola_array, kMostResults> handles;
  cupola_jit_results results{
      .struct_size = sizeof results, .arrays = handles.data(), .capacity = handles.size()};
  const cupola_status status = without_gil([&] {
    return library.jit_call(stream.get(), jit.get(), call_function, &callee, args.get(), args.values.size(),
                            &results);
  });
  if (status != CUPOLA_OK) return PyErr_Occurred() != nullptr ? nullptr : raise(status);
  size_t next = 0;
  PyObject* arrays =
      tuple_of(results.count, [&](size_t) { return new_array(handles[next++], callee.context); });
  while (next < results.count) release_array(handles[next++]);
  return arrays != nullptr ? Py_BuildValue("KN", static_cast<unsigned long long>(results.tag), arrays)
                           : nullptr;
}

}  // namespace

bool add_jit(PyObject* module) {
  static PyMethodDef functions[] = {method<jit_call>("jit_call"), {}};
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
