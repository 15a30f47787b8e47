#include "array/graph/creation.h"

#include <unistd.h>

#include <cerrno>
#include <cmath>

#include "base/error.h"

namespace cupola::array {
namespace {

Operand scalar(Type type, const Number& number) { return constant(type, cast_number(number, type)); }

Operand steps_from(Operand start, Operand step, int64_t count) {
  const Type type = start.type();
  return apply(CUPOLA_OP_ADD, apply(CUPOLA_OP_MULTIPLY, cast(positions({count}), type), std::move(step)),
               std::move(start));
}

// Each turns Philox's words into one value.
struct Distributions {
  // As many bits as the type's significand has, so that no value rounds to 1.
  OpRef uniform_f16 =
      make_custom_op("uniform", 1, CUPOLA_U32, CUPOLA_F16, "return float(n >> 21) * 0x1p-11f;");
  OpRef uniform_bf16 =
      make_custom_op("uniform", 1, CUPOLA_U32, CUPOLA_BF16, "return float(n >> 24) * 0x1p-8f;");
  OpRef uniform_f32 =
      make_custom_op("uniform", 1, CUPOLA_U32, CUPOLA_F32, "return float(n >> 8) * 0x1p-24f;");
  OpRef uniform_f64 =
      make_custom_op("uniform", 1, CUPOLA_U64, CUPOLA_F64, "return double(n >> 11) * 0x1p-53;");
  // The Box-Muller transform.
  OpRef normal_f32 = make_custom_op("normal", 1, CUPOLA_U64, CUPOLA_F32,
                                    "return sqrtf(-2 * logf((float(unsigned(n >> 32)) + 1) * 0x1p-32f)) * "
                                    "cospif(float(unsigned(n) >> 8) * 0x1p-23f);");
  OpRef normal_f64 = make_custom_op(
      "normal", 2, CUPOLA_U64, CUPOLA_F64,
      "return sqrt(-2 * log(double((lhs >> 11) + 1) * 0x1p-53)) * cospi(double(rhs >> 11) * 0x1p-52);");
};

Operand draw(const OpRef& op, const Dims& shape, Seed seed) {
  const int64_t count = count_of(shape);
  const auto each = static_cast<int64_t>(op->arity);
  const Operand words = random_words(Type(op->input), count * each, seed);
  std::vector<Input> inputs;
  for (int64_t first = 0; first < each; ++first) {
    inputs.emplace_back(reshape(words.viewed(sliced(words.layout, 0, first, count, each)), shape));
  }
  return apply(op, std::span(inputs));
}

void require_float(std::string_view operation, Type type) {
  if (is_float(type) && has_arithmetic(type)) return;
  fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": takes f16, bf16, f32 or f64, but got ", type.name());
}

}  // namespace

Operand positions(const Dims& shape) { return make_node(ops::Position{}, Type(CUPOLA_I64), shape); }

Operand full(std::string_view operation, Type type, const Dims& shape, Input value) {
  const Operand element = converted(operation, std::move(value), type);
  if (element.node->is<ops::Constant>() && element.shape().empty())
    return make_node(element.node->operation(), type, shape);
  if (auto layout = broadcast(element.layout, shape))
    return copy_as(element.viewed(std::move(*layout)), type);
  fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": shape ", to_string(element.shape()),
       " does not broadcast to ", to_string(shape));
}

Operand arange(Type type, int64_t start, int64_t stop, int64_t step) {
  if (step == 0) fail(CUPOLA_ERROR_INVALID_VALUE, "arange: the step cannot be 0");
  if (is_bool(type)) fail(CUPOLA_ERROR_TYPE_MISMATCH, "arange: it is not defined for bool");
  const __int128 distance = static_cast<__int128>(stop) - start;
  const __int128 steps = (distance + step + (step > 0 ? -1 : 1)) / step;
  const auto count = static_cast<int64_t>(std::clamp<__int128>(steps, 0, INT64_MAX));
  check_shape("arange", {count});
  if (count > 0) converted("arange", Number(start), type);  // fails if it does not fit
  const Type counted = is_integer(type) ? type : Type(CUPOLA_I64);
  return cast(steps_from(scalar(counted, start), scalar(counted, step), count), type);
}

Operand arange(Type type, double start, double stop, double step) {
  if (type.is_complex()) return cast(arange(type.part(), start, stop, step), type);
  if (!is_integer(type)) require_float("arange", type);
  if (step == 0) fail(CUPOLA_ERROR_INVALID_VALUE, "arange: the step cannot be 0");
  const double steps = std::ceil((stop - start) / step);
  if (std::isnan(steps) || steps > static_cast<double>(kMaxCount)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "arange: the steps of ", step, " from ", start, " to ", stop,
         " cannot be counted");
  }
  // As in NumPy, the step is the distance between the first two elements once they are rounded.
  const Type computed = widened(type);
  const auto rounded = [&](double value) { return rounded_to(type, value); };
  const auto count = static_cast<int64_t>(std::max(steps, 0.0));
  const double stride = count > 1 ? rounded(start + step) - rounded(start) : 0;
  // An unsigned type takes a step down by wrapping.
  const Number each = is_integer(type) ? Number(std::bit_cast<int64_t>(cast_number(stride, Type(CUPOLA_I64))))
                                       : Number(stride);
  return cast(steps_from(scalar(computed, rounded(start)), scalar(computed, each), count), type);
}

Operand linspace(Type type, double start, double stop, int64_t count, bool endpoint) {
  check_shape("linspace", {count});
  const Type f64(CUPOLA_F64);
  const int64_t gaps = endpoint ? count - 1 : count;
  Operand values = steps_from(scalar(f64, start),
                              scalar(f64, gaps > 0 ? (stop - start) / static_cast<double>(gaps) : 0), count);
  if (endpoint && count > 1) {
    values = apply(CUPOLA_OP_WHERE, apply(CUPOLA_OP_EQUAL, positions({count}), Number(gaps)), Number(stop),
                   std::move(values));
  }
  return cast(is_integer(type) ? apply(CUPOLA_OP_FLOOR, std::move(values)) : std::move(values), type);
}

Operand eye(Type type, int64_t rows, int64_t columns, int64_t diagonal) {
  check_shape("eye", {rows, columns});
  return cast(apply(CUPOLA_OP_EQUAL, apply(CUPOLA_OP_SUBTRACT, positions({columns}), positions({rows, 1})),
                    Number(diagonal)),
              type);
}

std::vector<Operand> meshgrid(std::span<const Operand> vectors, bool cartesian) {
  const auto axis_of = [&](size_t i) { return cartesian && vectors.size() > 1 && i < 2 ? 1 - i : i; };
  check_rank("meshgrid", vectors.size());
  Dims shape = Dims::filled(vectors.size(), 0);
  for (size_t i = 0; i < vectors.size(); ++i) shape[axis_of(i)] = vectors[i].layout.count();
  check_shape("meshgrid", shape);

  std::vector<Operand> grids;
  for (size_t i = 0; i < vectors.size(); ++i) {
    Dims along_one = Dims::filled(shape.size(), 1);
    along_one[axis_of(i)] = shape[axis_of(i)];
    const Operand line = reshape(vectors[i], along_one);
    grids.push_back(copy_as(line.viewed(*broadcast(line.layout, shape)), line.type()));
  }
  return grids;
}

Seed Seed::fresh() {
  Seed seed{.advances = true};
  if (getentropy(&seed.value, sizeof seed.value) != 0) fail_with_errno(errno, "cannot get a random seed");
  return seed;
}

Operand random_words(Type type, int64_t count, Seed seed) {
  return make_node(ops::RandomBits{{seed.value}, {seed.advances}}, type, {count});
}

Operand uniform(Type type, const Dims& shape, Seed seed) {
  require_float("uniform", type);
  const auto& ops = per_process<Distributions>();
  if (type.id() == CUPOLA_F16) return draw(ops.uniform_f16, shape, seed);
  if (type.id() == CUPOLA_BF16) return draw(ops.uniform_bf16, shape, seed);
  return draw(type.id() == CUPOLA_F32 ? ops.uniform_f32 : ops.uniform_f64, shape, seed);
}

Operand normal(Type type, const Dims& shape, Seed seed) {
  require_float("normal", type);
  const auto& ops = per_process<Distributions>();
  return cast(draw(type.id() == CUPOLA_F64 ? ops.normal_f64 : ops.normal_f32, shape, seed), type);
}

}  // namespace cupola::array
