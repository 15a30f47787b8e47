#include <cupola/array_move.h>

#include "array/graph/indexing.h"
#include "array/graph/joining.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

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
