#include "capsules.h"

#include "array.h"
#include "values.h"

// As much of DLPack's two structs as a capsule's owner needs.
struct DLManagedTensorVersioned {
  uint32_t version[2];
  void* manager;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  void* data;
};

struct DLManagedTensor {
  uint64_t tensor[6];
  void* manager;
  void (*deleter)(DLManagedTensor*);
};

namespace cupola::python {
namespace {

template <class Tensor>
constexpr bool kIsVersioned = std::is_same_v<Tensor, DLManagedTensorVersioned>;
template <class Tensor>
constexpr const char* kCapsuleName = kIsVersioned<Tensor> ? "dltensor_versioned" : "dltensor";

// Null unless the capsule has a tensor of that kind that nobody has claimed.
template <class Tensor>
Tensor* tensor_in(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kCapsuleName<Tensor>) == 0) return nullptr;
  return static_cast<Tensor*>(PyCapsule_GetPointer(capsule, kCapsuleName<Tensor>));
}

template <class Tensor>
void delete_tensor(Tensor* tensor) {
  if (tensor != nullptr) without_gil([&] { return tensor->deleter(tensor), true; });
}

template <class Tensor>
PyObject* export_with(cupola_status (*function)(cupola_stream, cupola_array, Tensor**), Arguments arguments) {
  constexpr uint64_t kIsCopied = 2;
  cupola_stream stream = nullptr;
  cupola_array array = nullptr;
  Tensor* tensor = nullptr;
  if (!read(arguments[0], stream) || !read(arguments[1], array) ||
      !succeeds([&] { return function(stream, array, &tensor); }))
    return nullptr;
  if constexpr (kIsVersioned<Tensor>) tensor->flags |= arguments[3] == Py_True ? kIsCopied : 0;
  PyObject* capsule = PyCapsule_New(tensor, kCapsuleName<Tensor>,
                                    [](PyObject* self) { delete_tensor(tensor_in<Tensor>(self)); });
  if (capsule == nullptr) delete_tensor(tensor);
  return capsule;
}

// to_capsule(stream, array, is_versioned, is_copied)
PyObject* to_capsule(PyObject* /*module*/, Arguments arguments) {
  if (!has_count(arguments, 4)) return nullptr;
  return arguments[2] == Py_True ? export_with(library.array_to_dlpack, arguments)
                                 : export_with(library.array_to_dlpack_unversioned, arguments);
}

template <class Tensor>
PyObject* import_with(cupola_status (*function)(cupola_stream, Tensor*, cupola_array*), Tensor* tensor,
                      Arguments arguments) {
  cupola_stream stream = nullptr;
  cupola_array array = nullptr;
  if (!read(arguments[0], stream) || !succeeds([&] { return function(stream, tensor, &array); }))
    return nullptr;
  PyCapsule_SetName(arguments[2], kIsVersioned<Tensor> ? "used_dltensor_versioned" : "used_dltensor");
  return new_array(array, arguments[1]);
}

// from_capsule(stream, context, capsule) gives None if that holds no tensor.
PyObject* from_capsule(PyObject* /*module*/, Arguments arguments) {
  if (!has_count(arguments, 3)) return nullptr;
  if (auto* tensor = tensor_in<DLManagedTensorVersioned>(arguments[2]))
    return import_with(library.array_from_dlpack, tensor, arguments);
  if (auto* tensor = tensor_in<DLManagedTensor>(arguments[2]))
    return import_with(library.array_from_dlpack_unversioned, tensor, arguments);
  Py_RETURN_NONE;
}

PyObject* address_in_capsule(PyObject* /*module*/, PyObject* capsule) {
  const auto* tensor = tensor_in<DLManagedTensorVersioned>(capsule);
  return tensor != nullptr ? to_python(tensor->data) : refuse_type("a capsule of DLPack 1.0", capsule);
}

}  // namespace

bool add_capsules(PyObject* module) {
  static PyMethodDef functions[] = {method<to_capsule>("to_capsule"),
                                    method<from_capsule>("from_capsule"),
                                    {"address_in_capsule", address_in_capsule, METH_O},
                                    {}};
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
