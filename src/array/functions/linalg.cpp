// Linear algebra that is built on factorizations and products.
#include <cmath>

#include "array/functions/functions.h"
#include "array/graph/indexing.h"

namespace cupola::array {
namespace {

// Whether each singular value counts. Without a tolerance, it is the rounding error of the longer side.
Operand is_significant(const Operand& array, const Operand& values, const std::optional<Operand>& tolerance) {
  const Operand largest = slice(values, -1, 0, std::min<int64_t>(size_along(values, -1), 1));
  if (tolerance) return values > with_axis(*tolerance, -1) * largest;
  return values > largest * (values.type().info().epsilon *
                             static_cast<double>(std::max(size_along(array, -1), size_along(array, -2))));
}

// V over the singular values that count.
Operand scaled_vectors(const Results& factors, const Operand& counts) {
  return adjoint(factors[2]) * with_axis(where(counts, 1 / factors[1], 0), -2);
}

// Sizes are not negative, so the largest of none is 0.
Operand extreme_size(bool is_largest, const Operand& sizes, const ReduceOptions& options) {
  return reduce(
      is_largest ? (sizes.layout.count() > 0 ? CUPOLA_REDUCE_MAX : CUPOLA_REDUCE_SUM) : CUPOLA_REDUCE_MIN,
      sizes, options);
}

}  // namespace

Operand pinv(Invocation& invocation, const Operand& array, const std::optional<Operand>& tolerance) {
  const Results factors = svd(invocation, array, false);
  return matmul(scaled_vectors(factors, is_significant(array, factors[1], tolerance)), adjoint(factors[0]));
}

Operand matrix_rank(Invocation& invocation, const Operand& array, const std::optional<Operand>& tolerance) {
  return along(CUPOLA_REDUCE_COUNT_NONZERO, is_significant(array, svdvals(invocation, array), tolerance), -1);
}

Results lstsq(Invocation& invocation, const Operand& array, const Operand& right_sides,
              const std::optional<Operand>& tolerance) {
  require_rank("lstsq", array, 2);
  const size_t rank = right_sides.layout.rank();
  if (rank < 1 || rank > 2 || right_sides.shape()[0] != array.shape()[0])
    fail(CUPOLA_ERROR_INVALID_VALUE, "lstsq: right sides of shape ", to_string(right_sides.shape()),
         " do not suit shape ", to_string(array.shape()));
  const Results factors =
      svd(invocation,
          cast(array, common_type("lstsq", as_inexact(array).type(), as_inexact(right_sides).type())), false);
  const Operand counts = is_significant(array, factors[1], tolerance);
  return {matmul(scaled_vectors(factors, counts), matmul(adjoint(factors[0]), right_sides)),
          along(CUPOLA_REDUCE_COUNT_NONZERO, counts, -1), factors[1]};
}

Operand matrix_power(Invocation& invocation, const Operand& array, int64_t exponent) {
  if (array.layout.rank() < 2 || size_along(array, -1) != size_along(array, -2))
    fail(CUPOLA_ERROR_INVALID_VALUE, "matrix_power: shape ", to_string(array.shape()),
         " is not of square matrices");
  if (exponent == 0)
    return stretched(eye(array.type(), size_along(array, -1), size_along(array, -1), 0), array.shape());
  Operand power = exponent < 0 ? inv(invocation, array) : array;
  std::optional<Operand> product;
  for (uint64_t rest = exponent < 0 ? -static_cast<uint64_t>(exponent) : static_cast<uint64_t>(exponent);;
       power = invocation.stored(matmul(power, power))) {
    if (rest % 2 != 0) product = product ? invocation.stored(matmul(*product, power)) : power;
    rest /= 2;
    if (rest == 0) return *product;
  }
}

Operand vector_norm(const Operand& array, double order, const AxisList& axes, bool keepdims) {
  require_arithmetic("vector_norm", array);
  const Type type = as_inexact(array).type();
  const Operand values = cast(array, widened(type));
  const ReduceOptions options{axes, keepdims};
  const auto total = [&](const Operand& terms) { return reduce(CUPOLA_REDUCE_SUM, terms, options); };
  const auto norm = [&] {
    if (std::isinf(order)) return extreme_size(order > 0, size_of(values), options);
    if (order == 0) return total(unequal(values, 0));
    if (order == 1) return total(size_of(values));
    if (order == 2) return element(CUPOLA_OP_SQRT, total(squared_size(values)));
    return element(CUPOLA_OP_POW, total(element(CUPOLA_OP_POW, size_of(values), order)), 1 / order);
  };
  return cast(norm(), type.part());
}

Operand matrix_norm(Invocation& invocation, const Operand& array, std::string_view order) {
  enum : uint8_t { kFrobenius, kNuclear, kSpectral, kLeastSpectral, kColumns, kLeastColumns };
  const size_t which =
      choose("matrix_norm", "the order", order, {"fro", "nuc", "2", "-2", "1", "-1", "inf", "-inf"});
  if (array.layout.rank() < 2)
    fail(CUPOLA_ERROR_INVALID_VALUE, "matrix_norm: shape ", to_string(array.shape()), " is not of matrices");
  if (which == kFrobenius) return vector_norm(array, 2, std::array{-2, -1}, false);
  const Operand sizes = which <= kLeastSpectral
                            ? svdvals(invocation, array)
                            : vector_norm(array, 1, std::array{which <= kLeastColumns ? -2 : -1}, false);
  return which == kNuclear ? along(CUPOLA_REDUCE_SUM, sizes, -1)
                           : extreme_size(order[0] != '-', sizes, {std::array{-1}});
}

}  // namespace cupola::array
