// What a generator of random numbers draws, from one seed for each call.
#include "array/functions/functions.h"
#include "base/process.h"

namespace cupola::array {
namespace {

struct WideProduct {
  OpRef high_word = make_custom_op("high_word", 2, CUPOLA_U64, CUPOLA_U64, "return __umul64hi(lhs, rhs);");
};

Operand high_word(const Operand& words, uint64_t factor) {
  std::array<Input, 2> inputs = {words, Number(factor)};
  return array::apply(per_process<WideProduct>().high_word, std::span<Input>(inputs));
}

}  // namespace

Operand draw_floats(Type type, std::span<const int64_t> shape, std::string_view distribution, uint64_t seed,
                    bool advances) {
  const bool is_normal = choose("draw_floats", "the distribution", distribution, {"uniform", "normal"}) == 1;
  return (is_normal ? normal : uniform)(type, to_shape("draw_floats", shape), {seed, advances});
}

// 128 random bits, as a fraction of the count, favour no value by more than 2^-64.
Operand draw_integers(Type type, std::span<const int64_t> shape, uint64_t first, uint64_t count,
                      uint64_t seed, bool advances) {
  if (is_inexact(type))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "draw_integers: it draws integers or bool, not ", type.name());
  const Dims sizes = to_shape("draw_integers", shape);
  const int64_t total = count_of(sizes);
  const Operand words = random_words(Type(CUPOLA_U64), 2 * total, {seed, advances});
  Operand drawn = slice(words, 0, 0, total, 2);
  if (count != 0) {
    const Operand carried = high_word(slice(words, 0, 1, total, 2), count);
    drawn = high_word(drawn, count) + (drawn * Number(count) + carried < carried);
  }
  return reshape(cast(drawn + Number(first), type), sizes);
}

Operand draw_choices(Invocation& invocation, int64_t population, int64_t count, bool replace,
                     const std::optional<Operand>& weights, uint64_t seed, bool advances) {
  check_shape("choice", {population});
  check_shape("choice", {count});
  if (count > population && (!replace || population == 0))
    fail(CUPOLA_ERROR_INVALID_VALUE, "choice: cannot take ", count, " of ", population);
  if (weights && weights->shape() != Dims{population})
    fail(CUPOLA_ERROR_INVALID_VALUE, "choice: weights of shape ", to_string(weights->shape()),
         " do not suit ", population, " choices");
  if (count == 0) return positions({0});
  if (replace && !weights)
    return draw_integers(Type(CUPOLA_I64), {&count, 1}, 0, static_cast<uint64_t>(population), seed, advances);
  if (!weights)
    return top_k(invocation, random_words(Type(CUPOLA_U64), population, {seed, advances}), count, 0, true)[1];

  const Operand shares = converted("choice", *weights, Type(CUPOLA_F64));
  const Operand fractions = uniform(Type(CUPOLA_F64), {replace ? count : population}, {seed, advances});
  // Of exponential waits at those rates, the shortest come in the order of draws without replacement.
  if (!replace)
    return top_k(invocation, shares / size_of(element(CUPOLA_OP_LOG1P, 0 - fractions)), count, 0, true)[1];
  const Operand ends = accumulate(CUPOLA_REDUCE_SUM, shares, {0});
  return least(searchsorted(invocation, ends, fractions * slice_at(ends, 0, population - 1), true),
               population - 1);
}

}  // namespace cupola::array
