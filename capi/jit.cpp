#include "array/jit/jit.h"

#include "capi/arrays.h"

using namespace cupola;
using namespace cupola::capi;

namespace {

// Nothing for an argument that is no float.
std::optional<array::Real> real_of(const cupola_arg& arg) {
  if (arg.kind == CUPOLA_ARG_REAL) return array::Real{arg.value.f64, CUPOLA_TYPE_NONE};
  if (arg.kind != CUPOLA_ARG_SCALAR ||
      (arg.type != CUPOLA_F16 && arg.type != CUPOLA_F32 && arg.type != CUPOLA_F64))
    return std::nullopt;
  array::Real real{.type = arg.type};
  convert(Type(CUPOLA_F64), &real.value, Type(arg.type), &arg.value, 1);
  return real;
}

array::Real number_of(const cupola_arg& arg) {
  validate_arg(arg);
  if (const std::optional<array::Real> real = real_of(arg)) return *real;
  if (!is_constant(arg))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "expected a parameter, a constant or a float, but got ",
         describe_arg(arg));
  return {std::visit([](auto value) { return static_cast<double>(value); }, constant_value(arg)),
          CUPOLA_TYPE_NONE};
}

array::JitArgument jit_argument(const cupola_arg& arg, Arrays& arrays) {
  validate_arg(arg);
  if (arg.kind == CUPOLA_ARG_ARRAY) return &arrays(arg.value.array);
  if (const std::optional<array::Real> real = real_of(arg)) return *real;
  if (arg.kind == CUPOLA_ARG_COMPLEX) return cupola_arg_complex(arg.value.c128[0], arg.value.c128[1]);
  if (arg.kind != CUPOLA_ARG_SCALAR && !is_constant(arg))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "jit: an argument must be an array, a scalar or a constant, but is ",
         describe_arg(arg));
  cupola_arg number = cupola_arg_blank(arg.kind, is_constant(arg) ? CUPOLA_TYPE_NONE : arg.type);
  std::memcpy(&number.value, &arg.value, is_constant(arg) ? sizeof(uint64_t) : Type(arg.type).size());
  return number;
}

// Handles that are released when this goes. The function may have released some, or handed them back.
struct Lent : Immovable {
  ~Lent() {
    quietly([&] { release<Stream>(stream); });
    for (cupola_array handle : arrays) quietly([&] { release<ArrayArgument>(handle); });
  }

  cupola_stream stream = nullptr;
  std::vector<cupola_array> arrays;
};

class UsersFunction {
 public:
  UsersFunction(cupola_jit_function function, void* user, cupola_jit_results& results)
      : function_(function), user_(user), results_(results) {
    if (function == nullptr) fail(CUPOLA_ERROR_INVALID_VALUE, "function is a null pointer");
    require_array(results.arrays, results.capacity, "the room for results");
  }

  void call(cupola_stream stream, std::span<const cupola_arg> args) const {
    cupola_jit_results own{
        .struct_size = sizeof own, .arrays = results_.arrays, .capacity = results_.capacity};
    if (const cupola_status status = function_(stream, args.data(), args.size(), &own, user_);
        status != CUPOLA_OK)
      fail(status, *cupola_last_error() != 0 ? cupola_last_error() : "the function under jit failed");
    require_room(own.count);
    results_.count = own.count;
    results_.tag = own.tag;
  }

  array::JitResults operator()(const std::shared_ptr<Stream>& stream,
                               std::span<const array::StandIn> stand_ins) const {
    Lent lent;
    lent.arrays.reserve(stand_ins.size() + results_.capacity);
    lent.stream = publish(stream);
    std::vector<cupola_arg> args;
    for (const array::StandIn& stand_in : stand_ins) {
      const auto* array = std::get_if<std::shared_ptr<Array>>(&stand_in);
      args.push_back(array != nullptr ? cupola_arg_array(lent.arrays.emplace_back(publish_array(*array)))
                                      : std::get<cupola_arg>(stand_in));
    }
    call(lent.stream, args);
    const std::span handles(results_.arrays, std::exchange(results_.count, 0));
    lent.arrays.insert(lent.arrays.end(), handles.begin(), handles.end());
    array::JitResults made{.tag = results_.tag};
    for (cupola_array handle : handles)
      made.arrays.push_back(std::static_pointer_cast<Array>(lookup<ArrayArgument>(handle).share()));
    return made;
  }

  void hand_over(array::JitResults made) const {
    require_room(made.arrays.size());
    Lent handles;
    handles.arrays.reserve(made.arrays.size());
    for (std::shared_ptr<Array>& array : made.arrays)
      handles.arrays.push_back(publish_array(std::move(array)));
    std::ranges::copy(std::exchange(handles.arrays, {}), results_.arrays);
    results_.count = made.arrays.size();
    results_.tag = made.tag;
  }

 private:
  void require_room(size_t count) const {
    if (count > results_.capacity)
      fail(CUPOLA_ERROR_OUT_OF_RANGE, "jit: the function has ", count_of(count, "result"),
           ", but there is room for ", results_.capacity);
  }

  const cupola_jit_function function_;
  void* const user_;
  cupola_jit_results& results_;
};

}  // namespace

cupola_status cupola_jit_create(cupola_jit* out) {
  return produce(out, [] { return publish(std::make_shared<array::Jit>()); });
}

cupola_status cupola_jit_release(cupola_jit jit) { return release_handle<array::Jit>(jit); }

cupola_status cupola_jit_call(cupola_stream stream, cupola_jit jit, cupola_jit_function function, void* user,
                              const cupola_arg* args, size_t arg_count, cupola_jit_results* results) {
  return guarded([&] {
    cupola_jit_results own = read_struct(results, "results");
    if (results->struct_size < sizeof own)
      fail(CUPOLA_ERROR_INVALID_VALUE, "results has too small a struct_size");
    results->count = results->tag = 0;
    const UsersFunction users(function, user, own);
    const std::span<const cupola_arg> given = require_array(args, arg_count, "args");
    const Pinned<Stream> queue = lookup<Stream>(stream);
    const Pinned<array::Jit> recordings = lookup<array::Jit>(jit);
    if (array::Jit::is_bypassed_on(*queue)) {
      users.call(stream, given);
    } else {
      Arrays arrays;
      std::vector<array::JitArgument> arguments;
      arguments.reserve(given.size());
      for (const cupola_arg& arg : given) arguments.push_back(jit_argument(arg, arrays));
      users.hand_over(recordings->call(*queue, std::cref(users), arguments));
    }
    results->count = own.count;
    results->tag = own.tag;
  });
}

cupola_status cupola_jit_parameter_apply(cupola_stream stream, cupola_op op, const cupola_arg* operands,
                                         size_t count, cupola_arg* out) {
  return produce(out, [&] {
    array::check_arity(*array::built_in_op(op), count);
    const std::span<const cupola_arg> given = require_array(operands, count, "operands");
    const Pinned<Stream> queue = lookup<Stream>(stream);
    if (std::ranges::count(given, CUPOLA_ARG_JIT_PARAMETER, &cupola_arg::kind) == 0) {
      std::vector<array::Real> reals;
      for (const cupola_arg& operand : given) reals.push_back(number_of(operand));
      const auto [value, type] = array::apply_to_reals(op, reals);
      return type == CUPOLA_TYPE_NONE ? cupola_arg_real(value) : make_scalar_arg(value, Type(type));
    }
    const Session session(*queue);
    array::Trace& trace = session.require_trace();
    std::vector<array::Formulas::Id> formulas;
    for (const cupola_arg& operand : given) {
      formulas.push_back(operand.kind == CUPOLA_ARG_JIT_PARAMETER
                             ? trace.formula_of(operand)
                             : trace.formulas.add_number(number_of(operand)));
    }
    return trace.to_arg(trace.formulas.add_operation(op, formulas));
  });
}

cupola_status cupola_jit_parameter_read(cupola_stream stream, const cupola_arg* parameter, double* out) {
  return produce(out, [&] {
    const Pinned<Stream> queue = lookup<Stream>(stream);
    if (require(parameter, "parameter").kind != CUPOLA_ARG_JIT_PARAMETER) return number_of(*parameter).value;
    const Session session(*queue);
    array::Trace& trace = session.require_trace();
    const array::Formulas::Id formula = trace.formula_of(*parameter);
    trace.formulas.note_read(formula);
    return trace.formulas[formula].value;
  });
}
