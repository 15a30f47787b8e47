#include "indexing.h"

#include <algorithm>
#include <cmath>

#include "arg.h"
#include "array.h"
#include "values.h"

namespace cupola::python {
namespace {

// Further than any axis is long, and clear of CUPOLA_INDEX_OPEN.
int64_t clamped(Py_ssize_t position) {
  constexpr int64_t kFarthest = int64_t{1} << 62;
  return std::clamp<int64_t>(position, -kFarthest, kFarthest);
}

bool is_position(PyObject* object) {
  if (PyLong_CheckExact(object)) return true;
  const cupola_type type = numpy_scalar_type(object);
  return type != CUPOLA_TYPE_NONE && type != CUPOLA_BOOL && PyIndex_Check(object) != 0;
}

bool is_plain_index(PyObject* object) {
  return PySlice_Check(object) || object == Py_None || object == Py_Ellipsis || is_position(object);
}

bool read_range(PyObject* slice, cupola_index& index) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(slice, &start, &stop, &step) == 0) {
    index = cupola_index_range(clamped(start), clamped(stop), clamped(step));
    return true;
  }
  // Python's own errors become Cupola's, which are of the same kinds.
  if (PyErr_Occurred() == PyExc_ValueError) {
    PyErr_Clear();
    refuse(CUPOLA_ERROR_INVALID_VALUE, "index: a slice's step cannot be 0");
  } else if (PyErr_Occurred() == PyExc_TypeError) {
    PyErr_Clear();
    refuse(CUPOLA_ERROR_TYPE_MISMATCH, "a slice's bound must be an integer, but the slice is %R", slice);
  }
  return false;
}

class PlainKey {
 public:
  // Its parts, as Python code takes them.
  static Ref parts_of(PyObject* key) {
    return PyTuple_Check(key) ? Ref::share(key) : Ref(PyTuple_Pack(1, key));
  }

  explicit PlainKey(PyObject* key) {
    const bool is_tuple = PyTuple_Check(key);
    const size_t count = is_tuple ? size_of(key) : 1;
    has_failed_ = !items_.resize(count);
    for (size_t i = 0; i < count && is_plain_ && !has_failed_; ++i) {
      PyObject* part = is_tuple ? item_of(key, i) : key;
      is_plain_ = is_plain_index(part);
      has_failed_ = is_plain_ && !read(part, items_[i]);
      has_only_points_ &= is_plain_ && !has_failed_ && items_[i].kind == CUPOLA_INDEX_POINT;
    }
  }

  bool has_failed() const { return has_failed_; }
  bool is_plain() const { return is_plain_; }
  bool has_only_points() const { return has_only_points_; }
  size_t size() const { return items_.size(); }
  cupola_status view(const Array& array, cupola_array* out) {
    return library.array_index(array.handle, items_.data(), items_.size(), out);
  }

 private:
  Scratch<cupola_index> items_;
  bool has_failed_ = false;
  bool is_plain_ = true;
  bool has_only_points_ = true;
};

// Calls `use(view)`, and releases the view.
template <class Use>
cupola_status with_view(PlainKey& key, const Array& array, const Use& use) {
  cupola_array view = nullptr;
  cupola_status status = key.view(array, &view);
  if (status == CUPOLA_OK) status = use(view);
  library.array_release(view);
  return status;
}

// One element is a value, as in NumPy, so that `x[i], x[j] = x[j], x[i]` swaps.
PyObject* copy_element(PlainKey& key, const Array& array) {
  return new_result(array.context, [&](cupola_stream stream, cupola_array* out) {
    return with_view(key, array,
                     [&](cupola_array view) { return library.array_astype(stream, view, array.type, out); });
  });
}

}  // namespace

bool read(PyObject* object, cupola_index& index) {
  if (PySlice_Check(object)) return read_range(object, index);
  if (object == Py_None || object == Py_Ellipsis) {
    index = {.kind = object == Py_None ? CUPOLA_INDEX_NEW_AXIS : CUPOLA_INDEX_ELLIPSIS};
    return true;
  }
  index = cupola_index_point(clamped(PyNumber_AsSsize_t(object, nullptr)));
  return PyErr_Occurred() == nullptr;
}

bool read(PyObject* object, cupola_key_item& item) {
  item = {};
  if (is_array(object)) return read(object, item.array);
  if (!PyTuple_CheckExact(object)) return read(object, item.index);
  unsigned long long address = 0;
  PyObject* shape = nullptr;
  if (PyArg_ParseTuple(object, "KSi", &address, &shape, &item.type) == 0) return false;
  item.values = reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
  item.shape = reinterpret_cast<const int64_t*>(PyBytes_AsString(shape));
  item.rank = size_of(shape) / sizeof(int64_t);
  return true;
}

PyObject* get_item(PyObject* self, PyObject* key) {
  Array& array = as_array(self);
  PlainKey plain(key);
  if (plain.has_failed()) return nullptr;
  if (!plain.is_plain()) return PyObject_CallMethod(self, "_pick", "(N)", PlainKey::parts_of(key).release());
  if (plain.has_only_points()) {
    if (!describe(array)) return nullptr;
    if (plain.size() == array.rank) return copy_element(plain, array);
  }
  // A view takes no lock, and so cannot wait.
  cupola_array view = nullptr;
  const cupola_status status = plain.view(array, &view);
  return status == CUPOLA_OK ? new_array(view, array.context) : raise(status);
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  if (value == nullptr)
    return refuse(CUPOLA_ERROR_TYPE_MISMATCH, "an array's elements cannot be deleted"), -1;
  const Array& array = as_array(self);
  PlainKey plain(key);
  if (plain.has_failed()) return -1;
  cupola_arg arg;
  if (!plain.is_plain() || !to_plain_operand(value, arg) ||
      (PyFloat_Check(value) && !std::isfinite(PyFloat_AsDouble(value))))
    return Ref(PyObject_CallMethod(self, "_assign", "NO", PlainKey::parts_of(key).release(), value)) ? 0 : -1;
  Place place;
  const auto assign = [&] {
    return with_view(plain, array,
                     [&](cupola_array view) { return library.array_assign(place.stream, view, &arg); });
  };
  return find_place(array.context, place) && succeeds(assign) ? 0 : -1;
}

}  // namespace cupola::python
