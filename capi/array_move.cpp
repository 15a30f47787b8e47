#include <cupola/array_move.h>

#include "array/functions/items.h"
#include "array/graph/indexing.h"
#include "array/graph/joining.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

namespace {

array::KeyItem key_item(Arrays& arrays, const cupola_key_item& item) {
  if (item.reserved != 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, "index: an item has a reserved word that is not zero");
  if (item.array != nullptr) return &arrays(item.array);
  if (item.type == CUPOLA_TYPE_NONE) return item.index;
  const Type type = array::element_type("index", item.type);
  const array::Dims shape = array::to_shape("index", require_array(item.shape, item.rank, "an item's shape"));
  const size_t size = type.bytes_for(static_cast<uint64_t>(count_of(shape)));
  return array::HostList{type, shape, require_bytes(item.values, size, "an item's values")};
}

std::vector<array::KeyItem> key_of(Arrays& arrays, const cupola_key_item* key, size_t count) {
  array::check_key_length(count);
  std::vector<array::KeyItem> items;
  for (const cupola_key_item& item : require_array(key, count, "key"))
    items.push_back(key_item(arrays, item));
  return items;
}

}  // namespace

cupola_status cupola_array_assign(cupola_stream stream, cupola_array target, const cupola_arg* value) {
  return guarded([&] {
    on_stream(stream, [&](Session& session, Arrays& arrays) {
      assign(session, arrays(target), arrays.source(require(value, "value")));
    });
  });
}

cupola_status cupola_array_assign_where(cupola_stream stream, cupola_array target, cupola_array mask,
                                        const cupola_arg* value) {
  return guarded([&] {
    on_stream(stream, [&](Session& session, Arrays& arrays) {
      assign_where(session, arrays(target), arrays(mask), arrays.source(require(value, "value")));
    });
  });
}

cupola_status cupola_array_take(cupola_stream stream, cupola_array array, int32_t axis,
                                const cupola_array* indices, size_t count, cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    array::check_rank("take", count);
    return array::Selection("take", session.read(arrays(array)), axis,
                            arrays.read(session, require_array(indices, count, "indices")))
        .gather();
  });
}

cupola_status cupola_array_put(cupola_stream stream, cupola_array target, int32_t axis,
                               const cupola_array* indices, size_t count, const cupola_arg* value) {
  return guarded([&] {
    array::check_rank("put", count);
    on_stream(stream, [&](Session& session, Arrays& arrays) {
      put(session, arrays(target), axis, arrays.read(session, require_array(indices, count, "indices")),
          arrays.source(require(value, "value")));
    });
  });
}

cupola_status cupola_array_take_along_axis(cupola_stream stream, cupola_array array, cupola_array indices,
                                           int32_t axis, cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return take_along_axis(session.read(arrays(array)), session.read(arrays(indices)), axis);
  });
}

cupola_status cupola_array_get_items(cupola_stream stream, cupola_array array, const cupola_key_item* key,
                                     size_t count, cupola_array* out) {
  return produce(out, [&] {
    Arrays arrays;
    return publish_array(
        array::get_items(*lookup<Stream>(stream), arrays(array), key_of(arrays, key, count)));
  });
}

cupola_status cupola_array_set_items(cupola_stream stream, cupola_array target, const cupola_key_item* key,
                                     size_t count, const cupola_arg* value) {
  return guarded([&] {
    Arrays arrays;
    array::set_items(*lookup<Stream>(stream), arrays(target), key_of(arrays, key, count),
                     arrays.source(require(value, "value")));
  });
}

cupola_status cupola_array_update_items(cupola_stream stream, cupola_op op, cupola_array target,
                                        const cupola_key_item* key, size_t count, const cupola_arg* value) {
  return guarded([&] {
    Arrays arrays;
    array::update_items(*lookup<Stream>(stream), op, arrays(target), key_of(arrays, key, count),
                        arrays.source(require(value, "value")));
  });
}

cupola_status cupola_array_tril(cupola_stream stream, cupola_array array, int64_t diagonal,
                                cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return triangle(session.read(arrays(array)), diagonal, true);
  });
}

cupola_status cupola_array_triu(cupola_stream stream, cupola_array array, int64_t diagonal,
                                cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return triangle(session.read(arrays(array)), diagonal, false);
  });
}

cupola_status cupola_array_concat(cupola_stream stream, const cupola_array* arrays, size_t count,
                                  int32_t axis, cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& pinned) {
    return concat_parts("concat", pinned.read(session, require_array(arrays, count, "arrays")), axis);
  });
}

cupola_status cupola_array_stack(cupola_stream stream, const cupola_array* arrays, size_t count, int32_t axis,
                                 cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& pinned) {
    return stack(pinned.read(session, require_array(arrays, count, "arrays")), axis);
  });
}

cupola_status cupola_array_roll(cupola_stream stream, cupola_array array, const int64_t* shifts,
                                const int32_t* axes, size_t count, cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return roll(session.read(arrays(array)), require_array(shifts, count, "shifts"),
                axis_list(axes, axes != nullptr ? count : 0));
  });
}
