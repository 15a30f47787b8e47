#include "library.h"

#include <dlfcn.h>

namespace cupola::python {
namespace {

// load(path: bytes) -> the library's version. It raises an OSError that says why the file will not do.
PyObject* load(PyObject* /*module*/, Arguments arguments) {
  const char* path = has_count(arguments, 1) ? PyBytes_AsString(arguments[0]) : nullptr;
  if (path == nullptr) return nullptr;
  void* file = dlopen(path, RTLD_NOW);
  if (file == nullptr) return PyErr_Format(PyExc_OSError, "%s", dlerror());

  Library found{};
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(file, name));
    if (function == nullptr && missing == nullptr) missing = name;
  };
#define CUPOLA_FIND(name) find(found.name, "cupola_" #name);
  CUPOLA_FUNCTIONS(CUPOLA_FIND)
#undef CUPOLA_FIND
  if (found.version == nullptr || found.abi_version == nullptr)
    return PyErr_Format(PyExc_OSError, "it is not Cupola");
  if (found.abi_version() != CUPOLA_ABI_VERSION) {
    return PyErr_Format(PyExc_OSError, "it is Cupola %s, which has ABI %d, and this package needs ABI %d",
                        found.version(), found.abi_version(), CUPOLA_ABI_VERSION);
  }
  if (missing != nullptr) {
    return PyErr_Format(PyExc_OSError, "it is Cupola %s, which is too old for this package: it lacks %s",
                        found.version(), missing);
  }
  library = found;
  return PyUnicode_FromString(found.version());
}

PyObject* set_hooks(PyObject* /*module*/, PyObject* /*positional*/, PyObject* named) {
  const auto take = [&](PyObject*& hook, const char* name) {
    if (PyObject* given = named != nullptr ? PyDict_GetItemString(named, name) : nullptr)
      const Ref old(std::exchange(hook, Py_NewRef(given)));
  };
  take(hooks.errors, "errors");
  take(hooks.array_type, "array_type");
  take(hooks.dtype_of, "dtype_of");
  take(hooks.scalar_types, "scalar_types");
  take(hooks.entered, "entered");
  take(hooks.in_progress, "in_progress");
  take(hooks.stream_of, "stream_of");
  take(hooks.context_for, "context_for");
  take(hooks.run_callback, "run_callback");
  take(hooks.log_callback, "log_callback");
  Py_RETURN_NONE;
}

PyObject* finding_kind_name(PyObject* /*module*/, PyObject* kind) {
  const long number = PyLong_AsLong(kind);
  if (PyErr_Occurred() != nullptr) return nullptr;
  return PyUnicode_FromString(library.finding_kind_name(static_cast<cupola_finding_kind>(number)));
}

}  // namespace

std::nullptr_t raise(cupola_status status) { return refuse(status, "%s", library.last_error()); }

std::nullptr_t refuse_type(const char* wanted, PyObject* given) {
  const Ref name(PyType_GetName(Py_TYPE(given)));
  return name ? refuse(CUPOLA_ERROR_TYPE_MISMATCH, "expected %s, but got %U", wanted, name.get()) : nullptr;
}

bool add_library(PyObject* module) {
  static PyMethodDef functions[] = {method<load>("load"),
                                    {"set_hooks", as_method(set_hooks), METH_VARARGS | METH_KEYWORDS},
                                    {"finding_kind_name", finding_kind_name, METH_O},
                                    {}};
  struct Constant {
    const char* name;
    long value;
  };
#define CUPOLA_CONSTANT(name) Constant{#name, CUPOLA_##name},
  for (const auto& [name, value] : {CUPOLA_CONSTANTS(CUPOLA_CONSTANT)}) {
    if (PyModule_AddIntConstant(module, name, value) != 0) return false;
  }
#undef CUPOLA_CONSTANT
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
