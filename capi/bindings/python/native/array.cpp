#include "array.h"

#include <algorithm>
#include <bit>

#include "indexing.h"
#include "operators.h"
#include "values.h"

namespace cupola::python {
namespace {

void deallocate_array(PyObject* self) {
  PyObject_GC_UnTrack(self);
  Array& array = as_array(self);
  release_array(array.handle);
  Py_XDECREF(array.context);
  Py_XDECREF(array.shape);
  free_object(self);
}

int traverse_array(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as_array(self).context);
  return 0;
}

template <auto Get>
PyObject* described(PyObject* self, void* /*closure*/) {
  return describe(as_array(self)) ? Get(as_array(self)) : nullptr;
}

PyObject* shape_of(Array& array) {
  if (array.shape == nullptr) array.shape = to_python(array.sizes, array.rank);
  return Py_XNewRef(array.shape);
}
// As in NumPy, the object then stands for a view of that shape.
int set_shape(PyObject* self, PyObject* sizes, void* /*closure*/) {
  Array& array = as_array(self);
  if (sizes == nullptr) return refuse(CUPOLA_ERROR_TYPE_MISMATCH, "an array's shape cannot be deleted"), -1;
  const Ref view(PyObject_CallMethod(self, "_viewed_in_shape", "(O)", sizes));
  if (!view) return -1;
  // The view takes the old handle with it.
  std::swap(array.handle, as_array(view.get()).handle);
  array.type = CUPOLA_TYPE_NONE;
  Py_CLEAR(array.shape);
  return 0;
}

PyObject* dtype_of(Array& array) { return PyObject_CallFunction(hooks.dtype_of, "i", array.type); }
PyObject* rank_of(Array& array) { return to_python(array.rank); }
PyObject* count_of(Array& array) { return to_python(array.count); }

PyObject* transpose(Array& array) {
  std::array<int32_t, CUPOLA_MAX_RANK> axes{};
  for (size_t axis = 0; axis < array.rank; ++axis)
    axes.at(axis) = static_cast<int32_t>(array.rank - 1 - axis);
  cupola_array view = nullptr;
  const cupola_status status = library.array_permute_dims(array.handle, axes.data(), array.rank, &view);
  return status == CUPOLA_OK ? new_array(view, array.context) : raise(status);
}

PyObject* evaluate(PyObject* self, PyObject* /*nothing*/) {
  Place place;
  const Array& array = as_array(self);
  if (!find_place(array.context, place) ||
      !succeeds([&] { return library.array_eval(place.stream, array.handle); }))
    return nullptr;
  return Py_NewRef(self);
}

template <class T>
PyObject* download_as(const Array& array) {
  Place place;
  T value{};
  if (!find_place(array.context, place) ||
      !succeeds([&] { return library.array_download(place.stream, &value, sizeof value, array.handle); }))
    return nullptr;
  if constexpr (std::is_same_v<T, bool>) return PyBool_FromLong(std::bit_cast<uint8_t>(value));
  return to_python(std::conditional_t<std::is_integral_v<T>, T, double>(value));
}

// The one element of an array that has a common type, and else None.
PyObject* plain_item(PyObject* self, PyObject* /*nothing*/) {
  Array& array = as_array(self);
  if (!describe(array)) return nullptr;
  switch (array.count == 1 ? array.type : CUPOLA_TYPE_NONE) {
    case CUPOLA_BOOL: return download_as<bool>(array);
    case CUPOLA_I32: return download_as<int32_t>(array);
    case CUPOLA_I64: return download_as<int64_t>(array);
    case CUPOLA_F32: return download_as<float>(array);
    case CUPOLA_F64: return download_as<double>(array);
    default: Py_RETURN_NONE;
  }
}

PyObject* is_scalar(PyObject* self, void* /*closure*/) {
  Array& array = as_array(self);
  if (array.is_result && !describe(array)) return nullptr;
  return PyBool_FromLong(array.is_result && array.rank == 0 ? 1 : 0);
}

int set_is_result(PyObject* self, PyObject* value, void* /*closure*/) {
  as_array(self).is_result = value == Py_True;
  return 0;
}

}  // namespace

PyObject* new_array(cupola_array handle, PyObject* context, bool is_result) {
  auto* array = allocate<Array>(reinterpret_cast<PyTypeObject*>(hooks.array_type));
  if (array == nullptr) {
    release_array(handle);
    return nullptr;
  }
  array->handle = handle;
  array->context = Py_NewRef(context);
  array->is_result = is_result;
  return &array->head;
}

void release_array(cupola_array handle) {
  without_gil([&] { return library.array_release(handle); });
}

bool fetch_description(Array& array) {
  cupola_array_info info{.struct_size = sizeof info};
  if (!succeeds([&] { return library.array_get_info(array.handle, &info); })) return false;
  array.type = info.type;
  array.rank = info.rank;
  array.count = info.count;
  array.sizes = info.shape;
  return true;
}

bool add_array(PyObject* module) {
  const getter context = [](PyObject* self, void*) { return Py_NewRef(as_array(self).context); };
  static PyGetSetDef properties[] = {
      {"shape", described<shape_of>, set_shape, "The size of each axis."},
      {"dtype", described<dtype_of>, nullptr, "The elements' type."},
      {"ndim", described<rank_of>, nullptr, "The number of axes."},
      {"size", described<count_of>, nullptr, "The number of elements."},
      {"T", described<transpose>, nullptr, "A view with the axes in reverse order."},
      {"device", context, nullptr, "The context that it was made in."},
      {"_is_scalar", is_scalar},
      {"_is_result", [](PyObject* self, void*) { return PyBool_FromLong(as_array(self).is_result ? 1 : 0); },
       set_is_result},
      {}};
  static PyMethodDef methods[] = {
      {"_evaluate", evaluate, METH_NOARGS}, {"_plain_item", plain_item, METH_NOARGS}, {}};

  constexpr size_t kMostSlots = 64;
  std::array<PyType_Slot, kMostSlots> slots = {
      slot(Py_tp_dealloc, deallocate_array), slot(Py_tp_traverse, traverse_array),
      slot(Py_mp_subscript, get_item),       slot(Py_mp_ass_subscript, set_item),
      PyType_Slot{Py_tp_getset, properties}, PyType_Slot{Py_tp_methods, methods}};
  std::ranges::copy(operator_slots(), std::ranges::find(slots, 0, &PyType_Slot::slot));
  constexpr unsigned kFlags =
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION;
  return add_type(module, {"cupola._native.ArrayBase", sizeof(Array), 0, kFlags, slots.data()}) != nullptr;
}

}  // namespace cupola::python
