#include <cupola/array_math.h>

#include "array/graph/reductions.h"
#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;
using array::ElementOp;

namespace {

Operand apply_to(Session& session, Arrays& arrays, const array::OpRef& op, const cupola_arg* operands,
                 size_t count) {
  array::check_arity(*op, count);
  boost::container::small_vector<array::Input, 3> inputs;
  for (const cupola_arg& operand : require_array(operands, count, "operands"))
    inputs.push_back(read(session, arrays.source(operand)));
  return array::apply(op, std::span<array::Input>(inputs.data(), inputs.size()));
}

}  // namespace

cupola_status cupola_array_apply(cupola_stream stream, cupola_op op, const cupola_arg* operands, size_t count,
                                 cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return apply_to(session, arrays, array::built_in_op(op), operands, count);
  });
}

cupola_status cupola_array_update(cupola_stream stream, cupola_op op, cupola_array target,
                                  const cupola_arg* operand) {
  return guarded([&] {
    on_stream(stream, [&](Session& session, Arrays& arrays) {
      update(session, array::built_in_op(op), arrays(target), arrays.source(require(operand, "operand")));
    });
  });
}

cupola_status cupola_array_astype(cupola_stream stream, cupola_array array, cupola_type type,
                                  cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return copy_as(session.read(arrays(array)), array::element_type("astype", type));
  });
}

cupola_status cupola_custom_op_create(const char* name, size_t operand_count, cupola_type input,
                                      cupola_type output, const char* body, cupola_custom_op* out) {
  return produce(out, [&] {
    return publish(array::make_custom_op(require_text(name, "name"), operand_count, input, output,
                                         require_text(body, "body")));
  });
}

cupola_status cupola_custom_op_release(cupola_custom_op op) { return release_handle<ElementOp>(op); }

cupola_status cupola_array_apply_custom(cupola_stream stream, cupola_custom_op op, const cupola_arg* operands,
                                        size_t count, cupola_array* out) {
  return produce(out, [&] {
    const array::OpRef own = lookup<ElementOp>(op).share();
    array::check_custom_op(*lookup<Stream>(stream), *own);
    return new_array(stream, [&](Session& session, Arrays& arrays) {
      return apply_to(session, arrays, own, operands, count);
    });
  });
}

cupola_status cupola_array_reduce(cupola_stream stream, cupola_reduction reduction, cupola_array array,
                                  const cupola_reduce_options* options, cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    const cupola_reduce_options given = read_options(options);
    return array::reduce(
        reduction, session.read(arrays(array)),
        {axis_list(given.axes, given.axis_count), given.keepdims != 0, given.type, given.correction});
  });
}

cupola_status cupola_array_accumulate(cupola_stream stream, cupola_reduction reduction, cupola_array array,
                                      int32_t axis, cupola_type type, int32_t include_initial,
                                      cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return array::accumulate(reduction, session.read(arrays(array)), {axis, type, include_initial != 0});
  });
}

cupola_status cupola_array_cumulative_sum(cupola_stream stream, cupola_array array, int32_t axis,
                                          cupola_type type, int32_t include_initial, cupola_array* out) {
  return cupola_array_accumulate(stream, CUPOLA_REDUCE_SUM, array, axis, type, include_initial, out);
}

cupola_status cupola_array_diff(cupola_stream stream, cupola_array array, int32_t axis, int64_t order,
                                cupola_array* out) {
  return cupola_array_diff_with_ends(stream, array, axis, order, nullptr, nullptr, out);
}

cupola_status cupola_array_diff_with_ends(cupola_stream stream, cupola_array array, int32_t axis,
                                          int64_t order, cupola_array prepend, cupola_array append,
                                          cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    const auto end = [&](cupola_array handle) {
      return handle != nullptr ? std::optional(session.read(arrays(handle))) : std::nullopt;
    };
    return repeated_diff(session, session.read(arrays(array)), axis, order, end(prepend), end(append));
  });
}

cupola_status cupola_array_vecdot(cupola_stream stream, cupola_array lhs, cupola_array rhs, int32_t axis,
                                  cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return vecdot(session.read(arrays(lhs)), session.read(arrays(rhs)), axis);
  });
}

cupola_status cupola_array_matmul(cupola_stream stream, cupola_array lhs, cupola_array rhs,
                                  cupola_array* out) {
  return produce_array(stream, out, [&](Session& session, Arrays& arrays) {
    return matmul(session.read(arrays(lhs)), session.read(arrays(rhs)));
  });
}
