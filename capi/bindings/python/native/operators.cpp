#include "operators.h"

#include <algorithm>

#include "arg.h"
#include "array.h"
#include "values.h"

namespace cupola::python {
namespace {

// The operands of one operation.
class Operands {
 public:
  enum class Outcome : uint8_t { taken, failed, unknown_type };

  // An operator leaves a type that it does not know to that object's reflected method.
  Outcome take(Arguments values, bool is_operator, bool is_comparison = false) {
    if (values.size() > args_.size()) {
      refuse(CUPOLA_ERROR_TYPE_MISMATCH, "no operation takes %zu operands", values.size());
      return Outcome::failed;
    }
    const auto first = std::ranges::find_if(values, is_array);
    beside_ = first != values.end() ? *first : Py_None;
    for (PyObject* value : values) {
      cupola_arg& arg = args_[count_];
      Ref& converted = converted_[count_++];
      if (to_plain_operand(value, arg)) continue;
      converted = Ref(PyObject_CallMethod(hooks.array_type, "_operand", "OOii", value, beside_,
                                          int{is_operator}, int{is_comparison}));
      if (converted.get() == Py_NotImplemented) return Outcome::unknown_type;
      if (!converted || !read(converted.get(), arg)) return Outcome::failed;
    }
    return Outcome::taken;
  }

  const cupola_arg* data() const { return args_.data(); }
  size_t size() const { return count_; }
  Ref context() const {
    if (beside_ != Py_None) return Ref::share(as_array(beside_).context);
    return Ref(PyObject_CallFunctionObjArgs(hooks.context_for, Py_None, nullptr));
  }

 private:
  std::array<cupola_arg, 3> args_;
  std::array<Ref, 3> converted_;
  size_t count_ = 0;
  PyObject* beside_ = Py_None;
};

// `function` is cupola_array_apply or cupola_array_apply_custom.
template <class Function, class Op>
PyObject* apply_with(Function function, Op op, Arguments values, bool is_operator) {
  Operands operands;
  bool is_comparison = false;
  if constexpr (std::is_integral_v<Op>)
    is_comparison = op >= CUPOLA_OP_EQUAL && op <= CUPOLA_OP_GREATER_EQUAL;
  const Operands::Outcome outcome = operands.take(values, is_operator, is_comparison);
  if (outcome == Operands::Outcome::unknown_type) Py_RETURN_NOTIMPLEMENTED;
  const Ref context = outcome == Operands::Outcome::taken ? operands.context() : Ref();
  if (!context) return nullptr;
  return new_result(context.get(), [&](cupola_stream stream, cupola_array* out) {
    return function(stream, op, operands.data(), operands.size(), out);
  });
}

// apply(op, *operands), where `op` is a constant or the handle of a user's operation.
PyObject* apply(PyObject* /*module*/, Arguments arguments) {
  if (arguments.empty()) return refuse(CUPOLA_ERROR_TYPE_MISMATCH, "apply needs an operation");
  if (cupola_custom_op own = nullptr; Py_IS_TYPE(arguments[0], handle_type) && read(arguments[0], own))
    return apply_with(library.array_apply_custom, own, arguments.subspan(1), false);
  cupola_op op = 0;
  return read(arguments[0], op) ? apply_with(library.array_apply, op, arguments.subspan(1), false) : nullptr;
}

PyObject* apply_operator(cupola_op op, PyObject* lhs, PyObject* rhs) {
  return apply_with(library.array_apply, op, std::array{lhs, rhs}, true);
}

PyObject* update(cupola_op op, PyObject* self, PyObject* other) {
  Array& target = as_array(self);
  if (target.is_result && !describe(target)) return nullptr;
  if (target.is_result && target.rank == 0) return apply_operator(op, self, other);
  Operands operands;
  Place place;
  if (operands.take(std::array{self, other}, false) != Operands::Outcome::taken ||
      !find_place(target.context, place))
    return nullptr;
  const cupola_status status =
      without_gil([&] { return library.array_update(place.stream, op, target.handle, operands.data() + 1); });
  if (status == CUPOLA_OK) return Py_NewRef(self);
  if (PyObject_HasAttrString(self, "_picked_from") == 0) return raise(status);
  return PyObject_CallMethod(self, "_update_original", "iO", op, other);
}

template <cupola_op Op>
PyObject* unary(PyObject* self) {
  return apply_with(library.array_apply, Op, {&self, 1}, true);
}
template <cupola_op Op>
PyObject* binary(PyObject* lhs, PyObject* rhs) {
  return apply_operator(Op, lhs, rhs);
}
template <cupola_op Op>
PyObject* in_place(PyObject* self, PyObject* other) {
  return update(Op, self, other);
}

PyObject* power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return apply_operator(CUPOLA_OP_POW, base, exponent);
}
PyObject* power_in_place(PyObject* self, PyObject* exponent, PyObject* /*modulus*/) {
  return update(CUPOLA_OP_POW, self, exponent);
}

PyObject* compare(PyObject* self, PyObject* other, int relation) {
  // In the order of Py_LT and the rest.
  constexpr std::array<cupola_op, 6> kOps = {CUPOLA_OP_LESS,    CUPOLA_OP_LESS_EQUAL,
                                             CUPOLA_OP_EQUAL,   CUPOLA_OP_NOT_EQUAL,
                                             CUPOLA_OP_GREATER, CUPOLA_OP_GREATER_EQUAL};
  return apply_operator(kOps.at(static_cast<size_t>(relation)), self, other);
}

PyObject* multiply_matrices(PyObject* lhs, PyObject* rhs) {
  if (!is_array(lhs) || !is_array(rhs))
    return PyObject_CallMethod(hooks.array_type, "_matmul", "OO", lhs, rhs);
  return new_result(as_array(lhs).context, [&](cupola_stream stream, cupola_array* out) {
    return library.array_matmul(stream, as_array(lhs).handle, as_array(rhs).handle, out);
  });
}

}  // namespace

std::span<const PyType_Slot> operator_slots() {
#define CUPOLA_OPERATOR(name, op) slot(Py_nb_##name, binary<op>), slot(Py_nb_inplace_##name, in_place<op>)
  static const std::array slots = {CUPOLA_OPERATOR(add, CUPOLA_OP_ADD),
                                   CUPOLA_OPERATOR(subtract, CUPOLA_OP_SUBTRACT),
                                   CUPOLA_OPERATOR(multiply, CUPOLA_OP_MULTIPLY),
                                   CUPOLA_OPERATOR(true_divide, CUPOLA_OP_DIVIDE),
                                   CUPOLA_OPERATOR(floor_divide, CUPOLA_OP_FLOOR_DIVIDE),
                                   CUPOLA_OPERATOR(remainder, CUPOLA_OP_REMAINDER),
                                   CUPOLA_OPERATOR(and, CUPOLA_OP_BITWISE_AND),
                                   CUPOLA_OPERATOR(or, CUPOLA_OP_BITWISE_OR),
                                   CUPOLA_OPERATOR(xor, CUPOLA_OP_BITWISE_XOR),
                                   CUPOLA_OPERATOR(lshift, CUPOLA_OP_BITWISE_LEFT_SHIFT),
                                   CUPOLA_OPERATOR(rshift, CUPOLA_OP_BITWISE_RIGHT_SHIFT),
                                   slot(Py_nb_power, power),
                                   slot(Py_nb_inplace_power, power_in_place),
                                   slot(Py_nb_matrix_multiply, multiply_matrices),
                                   slot(Py_nb_negative, unary<CUPOLA_OP_NEGATIVE>),
                                   slot(Py_nb_positive, unary<CUPOLA_OP_POSITIVE>),
                                   slot(Py_nb_absolute, unary<CUPOLA_OP_ABS>),
                                   slot(Py_nb_invert, unary<CUPOLA_OP_BITWISE_INVERT>),
                                   slot(Py_tp_richcompare, compare)};
#undef CUPOLA_OPERATOR
  return slots;
}

bool add_operators(PyObject* module) {
  static PyMethodDef functions[] = {method<apply>("apply"), {}};
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace cupola::python
