// cupola._native: the C interface for Python. It has no semantics of its own, and the package gives it names.
#include "arg.h"
#include "array.h"
#include "callbacks.h"
#include "calls.h"
#include "capsules.h"
#include "jit.h"
#include "launch.h"
#include "operators.h"
#include "xla.h"

PyMODINIT_FUNC PyInit__native() {
  using namespace cupola::python;
  static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "cupola._native", .m_size = -1};
  Ref module(PyModule_Create(&definition));
  for (const auto add : {add_library, add_handle, add_arg, add_array, add_operators, add_calls, add_callbacks,
                         add_capsules, add_launch, add_xla, add_jit}) {
    if (!module || !add(module.get())) return nullptr;
  }
  return module.release();
}
