#include "array/graph/linalg.h"

#include "array/graph/indexing.h"
#include "array/graph/views.h"
#include "base/error.h"

namespace cupola::array {
namespace {

Operand transposed(const Operand& operand) { return operand.viewed(matrix_transpose(operand.layout)); }

// An operand's matrices, as a routine takes them.
struct Matrices {
  Matrices(std::string_view operation, const Operand& operand)
      : type(is_float(operand.type()) ? operand.type() : Type(CUPOLA_F64)), shape(operand.shape()) {
    if (type.id() != CUPOLA_F32 && type.id() != CUPOLA_F64) {
      fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": cannot take ", describe(operand),
           ": it works in f32 or f64; use astype");
    }
    if (shape.size() < 2 || shape.back() != shape.end()[-2])
      fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": shape ", to_string(shape), " is not of square matrices");
    batch = Dims(shape.first(shape.size() - 2));
    by_columns = cast(transposed(operand), type);
  }

  backend::SquareMatrices described() const { return {type.id(), count_of(batch), shape.back()}; }
  ResultType status() const { return {Type(CUPOLA_I32), batch}; }

  Type type;
  Dims shape;
  Dims batch;
  Operand by_columns;
};

}  // namespace

Operand cholesky(const Operand& operand, bool upper, const PrepareRoutine& prepare) {
  const Matrices input("cholesky", upper && operand.layout.rank() >= 2 ? transposed(operand) : operand);
  if (count_of(input.shape) == 0) return constant(input.type, 0, input.shape);
  const std::vector<Operand> results =
      call_routine(backend::Cholesky{input.described()}, prepare, {input.by_columns},
                   std::array{input.status(), ResultType{input.type, input.shape}});
  // The lower factor by columns is the upper one by rows.
  return unless_failed(triangle(upper ? results[1] : transposed(results[1]), 0, !upper), results[0],
                       IndexedAxis::kNotPositiveDefinite);
}

std::vector<Operand> eigh(const Operand& operand, const PrepareRoutine& prepare) {
  const Matrices input("eigh", operand);
  const Dims of_values(input.shape.first(input.shape.size() - 1));
  if (count_of(input.shape) == 0)
    return {constant(input.type, 0, of_values), constant(input.type, 0, input.shape)};
  const std::vector<Operand> results = call_routine(
      backend::Eigh{input.described()}, prepare, {input.by_columns},
      std::array{input.status(), ResultType{input.type, input.shape}, ResultType{input.type, of_values}});
  return {unless_failed(results[2], results[0], IndexedAxis::kDidNotConverge),
          unless_failed(transposed(results[1]), results[0], IndexedAxis::kDidNotConverge)};
}

}  // namespace cupola::array
