#ifndef CUPOLA_CPP_ARRAY_MOVE_HPP
#define CUPOLA_CPP_ARRAY_MOVE_HPP

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

// One array of indices for each axis from `axis` on: take(x, 0, {rows, columns}).
inline Array take(const Array& array, int32_t axis, const std::vector<Array>& indices) {
  return internal::derive_array(cupola_array_take, array, axis, internal::handles_of(indices).data(),
                                indices.size());
}

inline void put(const Array& target, int32_t axis, const std::vector<Array>& indices, const Operand& value) {
  check(cupola_array_put(target.stream().get(), target.get(), axis, internal::handles_of(indices).data(),
                         indices.size(), &value.get()));
}

inline Array take_along_axis(const Array& array, const Array& indices, int32_t axis = -1) {
  return internal::derive_array(cupola_array_take_along_axis, array, indices.get(), axis);
}

// One item of a key: what an Index takes, or an Array that is a list or a mask. It does not own the array.
class KeyItem {
 public:
  template <class Item, class = std::enable_if_t<std::is_convertible_v<const Item&, Index>>>
  KeyItem(const Item& item) noexcept {
    raw_.index = Index(item).get();
  }
  KeyItem(const Array& array) {
    array.info();  // an empty Array would pass for an index
    raw_.array = array.get();
  }

  const cupola_key_item& get() const noexcept { return raw_; }

 private:
  cupola_key_item raw_{};
};

namespace internal {

inline std::vector<cupola_key_item> raw_key(const std::vector<KeyItem>& key) {
  std::vector<cupola_key_item> raw;
  for (const KeyItem& item : key) raw.push_back(item.get());
  return raw;
}

}  // namespace internal

// NumPy's x[key]: get_items(x, {range(1), rows}), or get_items(x, {x > 0}).
inline Array get_items(const Array& array, const std::vector<KeyItem>& key) {
  return internal::derive_array(cupola_array_get_items, array, internal::raw_key(key).data(), key.size());
}

inline void set_items(const Array& target, const std::vector<KeyItem>& key, const Operand& value) {
  check(cupola_array_set_items(target.stream().get(), target.get(), internal::raw_key(key).data(), key.size(),
                               &value.get()));
}

// NumPy's add.at(target, key, value) is update_items(CUPOLA_OP_ADD, target, key, value).
inline void update_items(cupola_op op, const Array& target, const std::vector<KeyItem>& key,
                         const Operand& value) {
  check(cupola_array_update_items(target.stream().get(), op, target.get(), internal::raw_key(key).data(),
                                  key.size(), &value.get()));
}

inline Array tril(const Array& array, int64_t diagonal = 0) {
  return internal::derive_array(cupola_array_tril, array, diagonal);
}
inline Array triu(const Array& array, int64_t diagonal = 0) {
  return internal::derive_array(cupola_array_triu, array, diagonal);
}

inline Array concat(const std::vector<Array>& arrays, int32_t axis = 0) {
  return internal::make_array(cupola_array_concat, internal::stream_of(arrays),
                              internal::handles_of(arrays).data(), arrays.size(), axis);
}

inline Array stack(const std::vector<Array>& arrays, int32_t axis = 0) {
  return internal::make_array(cupola_array_stack, internal::stream_of(arrays),
                              internal::handles_of(arrays).data(), arrays.size(), axis);
}

// Without `axes` there is one shift, in row-major order.
inline Array roll(const Array& array, const Dims& shifts, const Axes& axes = {}) {
  if (axes.data() != nullptr && axes.size() != shifts.size())
    throw Error(CUPOLA_ERROR_INVALID_VALUE, "roll: there must be a shift for each axis");
  return internal::derive_array(cupola_array_roll, array, shifts.data(), axes.data(), shifts.size());
}

}  // namespace cpp
}  // namespace cupola

#endif
