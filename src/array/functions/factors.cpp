// Factorizations of the matrices in an array's last two axes, by the device's libraries.
#include <cmath>

#include "array/functions/functions.h"
#include "array/graph/indexing.h"

namespace cupola::array {
namespace {

enum class Form : uint8_t { any, square };

// An operand's matrices, as a routine takes them.
struct Batch {
  Batch(std::string_view operation, const Operand& operand, Form form) : type(as_inexact(operand).type()) {
    if (type != widened(type) || !has_arithmetic(type))
      fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": cannot take ", describe(operand),
           ": it works in f32, f64, c64 or c128; use astype");
    const Dims& shape = operand.shape();
    if (shape.size() < 2 || (form == Form::square && shape.back() != shape.end()[-2]))
      fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": shape ", to_string(shape), " is not of ",
           form == Form::square ? "square " : "", "matrices");
    axes = Dims(shape.first(shape.size() - 2));
    rows = shape.end()[-2];
    columns = shape.back();
    if (std::max(rows, columns) > INT32_MAX)
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, operation, ": the matrices of shape ", to_string(shape),
           " are too large");
    by_columns = cast(transposed(operand), type);
  }

  bool is_empty() const { return by_columns.layout.count() == 0; }
  backend::Matrices described() const { return {type.id(), count_of(axes), rows, columns}; }
  // For each matrix, that many more elements.
  ResultType each(Type of, std::initializer_list<int64_t> sizes) const {
    return {of, extended(axes.from(0), sizes)};
  }
  Operand zeros(Type of, std::initializer_list<int64_t> sizes) const {
    return constant(of, 0, each(of, sizes).shape);
  }
  Operand identities(int64_t height, int64_t width) const {
    return stretched(eye(type, height, width, 0), each(type, {height, width}).shape);
  }

  // The statuses, what is left of the matrices, and then `more`. Matrices are by columns.
  Results call(Invocation& invocation, const backend::NodeRoutine& routine, std::vector<ResultType> more,
               const std::optional<Operand>& second = {}) const {
    more.insert(more.begin(), {each(Type(CUPOLA_I32), {}), each(type, {columns, rows})});
    std::vector inputs = {by_columns};
    if (second) inputs.push_back(*second);
    return invocation.call_for_several(routine, std::move(inputs), more);
  }

  Type type;
  Dims axes;
  int64_t rows = 0;
  int64_t columns = 0;
  Operand by_columns;
};

// A program may try a factorization to learn whether there is one, so this waits for the statuses. A capture
// cannot, and there a status spoils its matrix's part of `value`, as a bad index would.
Operand unless_failed(Invocation& invocation, const Operand& value, const Operand& statuses,
                      int64_t meaning) {
  if (!invocation.session().is_recording()) {
    for (const int64_t status : invocation.fetch("a factorization", statuses)) {
      if (status != 0) fail(CUPOLA_ERROR_INVALID_VALUE, describe_status(meaning, status));
    }
    return value;
  }
  std::array operands = {value, statuses};
  Layout& spread = operands[1].layout;
  while (spread.rank() < value.layout.rank()) spread.add_axis(value.shape()[spread.rank()], 0);
  return make_node(ops::Gather{{{.size = 1, .stride = 0, .label = meaning}}}, value.type(), value.shape(),
                   operands);
}

// No capture can record these, since cuSOLVER waits for the GPU in the middle of them.
Results once_converged(Invocation& invocation, std::string_view operation, Results results) {
  if (std::ranges::any_of(invocation.fetch(operation, results[0]),
                          [](int64_t status) { return status != 0; }))
    fail(CUPOLA_ERROR_INVALID_VALUE, operation,
         ": it did not converge for a matrix, as when that holds NaN or infinity");
  return results;
}

Results hermitian_eigenpairs(Invocation& invocation, std::string_view operation, const Operand& array,
                             bool upper, bool has_vectors) {
  const Batch input(operation, upper && array.layout.rank() >= 2 ? adjoint(array) : array, Form::square);
  if (input.is_empty()) return {input.zeros(input.type.part(), {input.rows}), input.by_columns};
  const Results results = once_converged(invocation, operation,
                                         input.call(invocation, backend::Eigh{input.described(), has_vectors},
                                                    {input.each(input.type.part(), {input.rows})}));
  return {results[2], transposed(results[1])};
}

enum class Vectors : uint8_t { none, reduced, full };

Results singular_triples(Invocation& invocation, std::string_view operation, const Operand& array,
                         Vectors wanted) {
  // Past this many columns, cuSOLVER's other method is faster.
  constexpr int64_t kWidestForJacobi = 2048;
  const Batch input(operation, array, Form::any);
  if (input.rows < input.columns) {
    const Results others = singular_triples(invocation, operation, transposed(array), wanted);
    return {transposed(others[2]), others[1], transposed(others[0])};
  }
  const int64_t columns = input.columns;
  const int64_t columns_of_u = wanted == Vectors::full      ? input.rows
                               : wanted == Vectors::reduced ? columns
                                                            : 0;
  if (input.is_empty())
    return {input.identities(input.rows, columns_of_u), input.zeros(input.type.part(), {columns}),
            input.identities(columns, columns)};

  backend::Svd routine{input.described(), columns_of_u,
                       invocation.is_on_gpu() && columns <= kWidestForJacobi};
  if (routine.is_by_jacobi && !routine.is_batched() && wanted == Vectors::none) routine.is_by_jacobi = false;
  if (routine.is_batched()) routine.columns_of_u = input.rows;
  const int64_t size_of_v = routine.columns_of_u > 0 ? columns : 0;
  const Results results =
      once_converged(invocation, operation,
                     input.call(invocation, routine,
                                {input.each(input.type.part(), {columns}),
                                 input.each(input.type, {routine.columns_of_u, input.rows}),
                                 input.each(input.type, {size_of_v, size_of_v})}));
  return {slice(transposed(results[3]), -1, 0, columns_of_u), results[2],
          routine.is_by_jacobi ? conjugate(results[4]) : transposed(results[4])};
}

// The diagonals of the LU factors, and for each matrix the sign of its permutation, or 0 if it is singular.
std::pair<Operand, Operand> pivots_and_sign(Invocation& invocation, std::string_view operation,
                                            const Operand& array) {
  const Batch input(operation, array, Form::square);
  if (input.is_empty())
    return {input.zeros(input.type, {input.rows}), input.zeros(input.type.part(), {}) + 1};
  const Results results =
      input.call(invocation, backend::Lu{input.described(), 0}, {input.each(Type(CUPOLA_I32), {input.rows})});
  const Operand swaps =
      along(CUPOLA_REDUCE_COUNT_NONZERO, unequal(results[2], positions({input.rows}) + 1), -1);
  return {results[1].viewed(diagonal(results[1].layout, 0, -2, -1)),
          cast(where(results[0] > 0, 0, 1 - swaps % 2 * 2), input.type.part())};
}

}  // namespace

Operand cholesky(Invocation& invocation, const Operand& array, bool upper) {
  const Batch input("cholesky", upper && array.layout.rank() >= 2 ? transposed(array) : array, Form::square);
  if (input.is_empty()) return input.by_columns;
  const Results results = input.call(invocation, backend::Cholesky{input.described()}, {});
  // The lower factor by columns is the upper one by rows.
  return unless_failed(invocation, triangle(upper ? results[1] : transposed(results[1]), 0, !upper),
                       results[0], IndexedAxis::kNotPositiveDefinite);
}

Operand solve(Invocation& invocation, const Operand& array, const Operand& right_sides) {
  const Batch given("solve", array, Form::square);
  const bool is_vector = right_sides.layout.rank() == 1;
  const Batch sides("solve", is_vector ? with_axis(right_sides, 1) : right_sides, Form::any);
  const std::optional<Dims> axes = broadcast_shapes(given.axes, sides.axes);
  if (!axes || sides.rows != given.rows)
    fail(CUPOLA_ERROR_INVALID_VALUE, "solve: right sides of shape ", to_string(right_sides.shape()),
         " do not suit shape ", to_string(array.shape()));
  const Type type = common_type("solve", given.type, sides.type);
  const Batch input("solve", stretched(cast(array, type), extended(axes->from(0), {given.rows, given.rows})),
                    Form::square);
  const ResultType by_columns = input.each(type, {sides.columns, sides.rows});
  Operand solutions = constant(type, 0, by_columns.shape);
  if (solutions.layout.count() > 0) {
    const Results results = input.call(invocation, backend::Lu{input.described(), sides.columns},
                                       {input.each(Type(CUPOLA_I32), {input.rows}), by_columns},
                                       stretched(cast(sides.by_columns, type), by_columns.shape));
    solutions = unless_failed(invocation, results[3], results[0], IndexedAxis::kSingular);
  }
  return is_vector ? slice_at(solutions, -2, 0) : transposed(solutions);
}

Operand inv(Invocation& invocation, const Operand& array) {
  const Batch input("inv", array, Form::square);
  return solve(invocation, array, eye(input.type, input.rows, input.rows, 0));
}

Operand det(Invocation& invocation, const Operand& array) {
  const auto [pivots, sign] = pivots_and_sign(invocation, "det", array);
  return where(equal(sign, 0), 0, along(CUPOLA_REDUCE_PROD, pivots, -1) * sign);
}

Results slogdet(Invocation& invocation, const Operand& array) {
  const auto [pivots, sign] = pivots_and_sign(invocation, "slogdet", array);
  const Operand is_singular = equal(sign, 0);
  return {
      where(is_singular, 0, along(CUPOLA_REDUCE_PROD, element(CUPOLA_OP_SIGN, pivots), -1) * sign),
      where(is_singular, -HUGE_VAL, along(CUPOLA_REDUCE_SUM, element(CUPOLA_OP_LOG, size_of(pivots)), -1))};
}

Results qr(Invocation& invocation, const Operand& array, bool complete) {
  const Batch input("qr", array, Form::any);
  const int64_t diagonal = input.described().diagonal();
  const int64_t inner = complete ? input.rows : diagonal;
  if (input.is_empty())
    return {input.identities(input.rows, inner), input.zeros(input.type, {inner, input.columns})};
  const Results results =
      input.call(invocation, backend::Qr{input.described(), inner},
                 {input.each(input.type, {diagonal}), input.each(input.type, {inner, input.rows})});
  return {transposed(results[3]), triangle(slice(transposed(results[1]), -2, 0, inner), 0, false)};
}

Results eigh(Invocation& invocation, const Operand& array, bool upper) {
  return hermitian_eigenpairs(invocation, "eigh", array, upper, true);
}

Operand eigvalsh(Invocation& invocation, const Operand& array, bool upper) {
  return hermitian_eigenpairs(invocation, "eigvalsh", array, upper, false)[0];
}

Results eig(Invocation& invocation, const Operand& array) {
  const Batch input("eig", cast(array, complex_for(Batch("eig", array, Form::square).type)), Form::square);
  if (input.is_empty()) return {input.zeros(input.type, {input.rows}), input.by_columns};
  if (invocation.fetch("eig",
                       reduce(CUPOLA_REDUCE_COUNT_NONZERO, !element(CUPOLA_OP_ISFINITE, array), {}))[0] > 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, "eig: a matrix holds NaN or infinity");
  const Results results = once_converged(
      invocation, "eig",
      input.call(invocation, backend::Eig{input.described()},
                 {input.each(input.type, {input.rows}), input.each(input.type, {input.rows, input.rows})}));
  return {results[2], transposed(results[3])};
}

Results svd(Invocation& invocation, const Operand& array, bool full_matrices) {
  return singular_triples(invocation, "svd", array, full_matrices ? Vectors::full : Vectors::reduced);
}

Operand svdvals(Invocation& invocation, const Operand& array) {
  return singular_triples(invocation, "svdvals", array, Vectors::none)[1];
}

}  // namespace cupola::array
