#include "array/functions/scatter.h"

#include <bit>
#include <cmath>

#include "array/graph/indexing.h"
#include "array/launch/operations/duplicates.h"
#include "base/process.h"

namespace cupola::array {
namespace {

// Each is above the ones before it, and above the code of any finite number.
constexpr int64_t kNegativeInfinity = 2048;
constexpr int64_t kInfinity = 2049;
constexpr int64_t kNan = 2050;
constexpr int64_t kExponentBias = 1023;

// A finite number is smaller than 2 to the power of its code less the bias. No number has the code 0.
struct SizeCodes {
  OpRef op = make_custom_op("size_code", 1, CUPOLA_F64, CUPOLA_U32,
                            concat("const unsigned field = __double_as_longlong(n) >> 52 & 2047;\n",
                                   "return field < 2047 ? field + 1 : n < 0 ? ", kNegativeInfinity,
                                   " : n > 0 ? ", kInfinity, " : ", kNan, ';'));
};

// Combines values into a table, by indices along its axes from `axis` on.
class Tally {
 public:
  Tally(Invocation& invocation, Dims shape, int32_t axis, std::span<const Operand> indices, bool is_checked)
      : invocation_(invocation),
        shape_(std::move(shape)),
        axis_(axis),
        indices_(indices),
        is_checked_(is_checked) {}

  // The values have the shape of what the indices pick. An element that none names gets the identity.
  Operand combine(Combiner combiner, const Operand& values) {
    const Type type = values.type();
    if (type.is_complex())
      return element(CUPOLA_OP_MAKE_COMPLEX, combine(combiner, element(CUPOLA_OP_REAL, values)),
                     combine(combiner, element(CUPOLA_OP_IMAG, values)));
    if (combiner == Combiner::sum && is_float(type)) return cast(add_floats(values), type);
    if (is_bool(type))
      return cast(into_table(combiner == Combiner::min ? combiner : Combiner::max, as(CUPOLA_U32, values)),
                  type);
    // Atomic operations are for 32 bits or more.
    if (type.size() >= sizeof(int32_t)) return into_table(combiner, values);
    const Operand table =
        into_table(combiner, is_float(type) ? as(CUPOLA_F32, values) : as(CUPOLA_I32, values), type);
    return cast(table, type);
  }

 private:
  Operand into_table(Combiner combiner, const Operand& values, std::optional<Type> range = {}) {
    const cupola_type_info info = range.value_or(values.type()).info();
    Number identity = int64_t{0};
    if (combiner == Combiner::min)
      identity = is_float(values.type()) ? Number(HUGE_VAL) : Number(info.integer_max);
    if (combiner == Combiner::max)
      identity = is_float(values.type()) ? Number(-HUGE_VAL) : Number(info.integer_min);
    const Operand table = invocation_.stored(full("put", values.type(), shape_, identity));
    Selection selection("put", table, axis_, indices_);
    if (!std::exchange(is_checked_, false)) selection.unchecked();
    invocation_.write(selection.scatter(values, combiner));
    return table;
  }

  // Floats add up differently in each order, and integers do not. So a first pass finds the largest value for
  // each element, and the second adds them all as fixed-point numbers of that scale, with room for the
  // carries. A double takes a third pass, for its lower digits.
  Operand add_floats(const Operand& values) {
    const Operand doubles = as(CUPOLA_F64, values);
    Input input = doubles;
    const Operand own_code = array::apply(per_process<SizeCodes>().op, std::span(&input, 1));
    const Operand codes = into_table(Combiner::max, own_code);
    const Operand code = Selection("put", codes, axis_, indices_).unchecked().gather();
    const int64_t digits =
        62 - static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(values.layout.count())));
    const auto shift_for = [&](const Operand& of) { return digits + kExponentBias - as(CUPOLA_I32, of); };

    const Operand is_finite = code < kNegativeInfinity;
    const Operand scaled = element(CUPOLA_OP_LDEXP, doubles, shift_for(code));
    const Operand high = element(CUPOLA_OP_ROUND, scaled);
    // Beside an infinity, all that matters is whether there is a negative one.
    const Operand highs = into_table(
        Combiner::sum,
        where(is_finite, as(CUPOLA_I64, high), as(CUPOLA_I64, equal(own_code, kNegativeInfinity))));
    Operand sums = as(CUPOLA_F64, highs);
    if (values.type().id() == CUPOLA_F64) {
      const double unit = std::ldexp(1.0, static_cast<int>(digits));
      const Operand lows =
          into_table(Combiner::sum,
                     where(is_finite, as(CUPOLA_I64, element(CUPOLA_OP_ROUND, (scaled - high) * unit)), 0));
      sums = sums + as(CUPOLA_F64, lows) / unit;
    }
    const Operand special = where(equal(codes, kNegativeInfinity), -HUGE_VAL,
                                  where(equal(codes, kInfinity) & equal(highs, 0), HUGE_VAL, std::nan("")));
    // Adding -0 changes no number.
    return where(
        equal(codes, 0), -0.0,
        where(codes < kNegativeInfinity, element(CUPOLA_OP_LDEXP, sums, 0 - shift_for(codes)), special));
  }

  Invocation& invocation_;
  const Dims shape_;
  const int32_t axis_;
  const std::span<const Operand> indices_;
  bool is_checked_;  // by the next pass
};

}  // namespace

Operand sums_in_bins(Invocation& invocation, const Operand& indices, const Operand& values, int64_t count) {
  if (count == 0 || indices.layout.count() == 0) return constant(values.type(), 0, {count});
  const Operand sums = Tally(invocation, {count}, 0, {&indices, 1}, false).combine(Combiner::sum, values);
  return is_inexact(values.type()) ? sums + 0 : sums;
}

void update_at(Invocation& invocation, cupola_op op, const Array& target, int32_t axis,
               std::span<const Operand> indices, const Input& value) {
  // Past so many elements for each index, a table for them all costs more than finding the indices that are
  // alike. That takes more launches, which a small table does not pay for.
  constexpr int64_t kSparse = 64;
  constexpr int64_t kSmallTable = 1 << 22;
  const OpRef& row = built_in_op(op);
  if (op != CUPOLA_OP_ADD && op != CUPOLA_OP_SUBTRACT && op != CUPOLA_OP_MINIMUM && op != CUPOLA_OP_MAXIMUM)
    fail(CUPOLA_ERROR_UNSUPPORTED, row->name,
         ": only add, subtract, minimum and maximum can update through indices that repeat");
  const Combiner combiner = op == CUPOLA_OP_MINIMUM   ? Combiner::min
                            : op == CUPOLA_OP_MAXIMUM ? Combiner::max
                                                      : Combiner::sum;
  Session& session = invocation.session();
  require_writable(row->name, target);
  const Operand old = session.read(target);
  const Selection selection(row->name, old, axis, indices);
  // It checks the types.
  const Type type = element(op, constant(old.type(), 0), value).type();
  if (!keeps_kind(type, old.type()) && !(is_integer(type) && is_integer(old.type())))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, row->name, ": a result of ", type.name(),
         " cannot be stored in place in ", old.type().name());
  const Operand values = stretched(converted(row->name, value, old.type()), selection.shape());
  if (values.layout.count() == 0) return;

  const int64_t count = count_of(selection.index_shape());
  const bool is_sparse =
      count_of(selection.picked_shape()) / kSparse > count && old.layout.count() > kSmallTable;
  std::shared_ptr<Array> updated;
  if (is_sparse) {
    // Indices that are alike share the slot of the last of them. A bad index gets none.
    Operand slots;
    session.evaluator().attempt([&] { slots = as(CUPOLA_I64, last_of_each(session, selection, indices)); });
    slots = invocation.stored(where(flat_positions(selection.picked_shape(), indices) < 0, count, slots));
    Dims shape = extended(old.shape().first(selection.first_axis()), {count});
    shape.append(old.shape().from(selection.first_axis() + indices.size()));
    const auto first = static_cast<int32_t>(selection.first_axis());
    const Operand totals = Tally(invocation, shape, first, {&slots, 1}, false).combine(combiner, values);
    updated = invocation.finish(
        element(op, Selection(selection).unchecked().gather(), picked(totals, first, slots)));
  } else {
    updated = invocation.finish(
        element(op, old, Tally(invocation, old.shape(), axis, indices, true).combine(combiner, values)));
  }
  session.evaluator().attempt([&] {
    is_sparse ? put(session, target, axis, indices, updated.get(), {.are_alike_or_distinct = true})
              : assign(session, target, updated.get());
  });
}

}  // namespace cupola::array
