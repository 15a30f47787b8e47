// What the facades for arrays share: handles and arguments become objects, inside a session.
#pragma once

#include <cstring>

#include "array/launch/operations/writes.h"
#include "capi/barrier.h"
#include "params/arg.h"

namespace cupola::capi {

using array::Array;
using array::Operand;
using array::Session;

// Pins the arrays of one call. It outlives the session, so that a last release runs with no lock held.
class Arrays : Immovable {
 public:
  Array& operator()(cupola_array handle) {
    return static_cast<Array&>(*pinned_.emplace_back(lookup<ArrayArgument>(handle)));
  }

  array::Source source(const cupola_arg& arg) {
    if (arg.kind == CUPOLA_ARG_JIT_PARAMETER) return &arg;
    validate_arg(arg);
    if (arg.kind == CUPOLA_ARG_ARRAY) return &(*this)(arg.value.array);
    if (is_constant(arg)) return constant_value(arg);
    if (arg.kind == CUPOLA_ARG_COMPLEX) return array::Complex(arg.value.c128[0], arg.value.c128[1]);
    if (arg.kind != CUPOLA_ARG_SCALAR) {
      fail(CUPOLA_ERROR_TYPE_MISMATCH, "an operand must be an array, a scalar or a constant, but is ",
           describe_arg(arg));
    }
    const Type type = array::element_type("a scalar operand", arg.type);
    if (type.is_complex()) {
      array::Complex value;
      convert(Type(CUPOLA_C128), &value, type, &arg.value, 1);
      return array::converted("a scalar operand", value, type);
    }
    uint64_t bits = 0;
    std::memcpy(&bits, &arg.value, type.size());
    return array::constant(type, array::is_bool(type) ? uint64_t{bits != 0} : bits);
  }

  std::vector<Operand> read(Session& session, std::span<const cupola_array> handles) {
    std::vector<Operand> operands;
    for (cupola_array handle : handles) operands.push_back(session.read((*this)(handle)));
    return operands;
  }

 private:
  boost::container::small_vector<Pinned<ArrayArgument>, 4> pinned_;
};

inline cupola_array publish_array(std::shared_ptr<Array> made) {
  return publish<ArrayArgument>(std::move(made));
}

// Calls `action(Session&, Arrays&)`, again after each compile that it needs.
template <class Action>
void on_stream(cupola_stream stream, const Action& action) {
  Arrays arrays;
  array::with_session(*lookup<Stream>(stream), [&](Session& session) { action(session, arrays); });
}

// The same, for an action that gives the Operand of a new array.
template <class Make>
cupola_array new_array(cupola_stream stream, const Make& make) {
  std::shared_ptr<Array> made;
  on_stream(stream, [&](Session& session, Arrays& arrays) { made = session.finish(make(session, arrays)); });
  return publish_array(std::move(made));
}

template <class Make>
cupola_status produce_array(cupola_stream stream, cupola_array* out, const Make& make) {
  return produce(out, [&] { return new_array(stream, make); });
}

template <class Make>
cupola_status produce_arrays(cupola_array* outs, size_t count, const Make& make) {
  return produce_handles<ArrayArgument>(outs, count, make);
}

inline array::AxisList axis_list(const int32_t* axes, size_t count) {
  if (axes == nullptr && count == 0) return std::nullopt;
  return require_array(axes, count, "axes");
}

}  // namespace cupola::capi
