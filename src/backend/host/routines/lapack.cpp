// Factorizations, by the system's LAPACK.
#include <cmath>
#include <cstring>

#include "backend/host/routines/each.h"
#include "base/error.h"
#include "types/type.h"

namespace cupola::host::routines {
namespace {

using backend::LibraryCall;
using backend::Matrices;

constinit SystemLibrary lapack(
    "liblapack.so.3", "CUPOLA_LAPACK", "ilaver_",
    "linear algebra on the host needs LAPACK. Install one, as with `apt install libopenblas0`");

// Fortran takes everything by address, and then the length of each string. No routine here has more than two
// strings, of one letter each, and a caller may pass arguments that are not read.
class Fortran {
 public:
  // The names are without their first letter, which tells the type.
  Fortran(const Matrices& input, const char* real_name, const char* complex_name)
      : function_(lapack.get().require<void*>(concat(
            letter_of(Type(input.type)), Type(input.type).is_complex() ? complex_name : real_name, '_'))) {}

  template <class... Args>
  void operator()(const Args&... args) const {
    reinterpret_cast<void (*)(decltype(address_of(args))..., size_t, size_t)>(function_)(address_of(args)...,
                                                                                         1, 1);
  }

 private:
  static char letter_of(Type type) {
    if (type.is_complex()) return type.id() == CUPOLA_C128 ? 'z' : 'c';
    return type.id() == CUPOLA_F64 ? 'd' : 's';
  }
  static const void* address_of(const int& number) { return &number; }
  static const void* address_of(const void* array) { return array; }

  void* function_;
};

// Room for blocked algorithms, beside the least that each routine's manual asks for. LAPACK's own answer
// comes as a float, which is too coarse for large matrices.
struct Work {
  Work(const Matrices& input, int64_t squares) {
    constexpr int64_t kBlock = 160;
    const int64_t diagonal = input.diagonal();
    const int64_t longer = std::max(input.rows, input.columns);
    const int64_t wanted = squares * diagonal * diagonal + kBlock * diagonal + longer;
    if (wanted > INT32_MAX)
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "a matrix of ", input.rows, " x ", input.columns,
           " is too large for LAPACK");
    lapack.get();
    count = static_cast<int>(wanted);
    bytes_of_each = align_up(static_cast<size_t>(count) * Type(input.type).size(), 16);
  }

  // One array of elements, one of at least as many reals, and one of integers. The second also has room for
  // what a complex SVD needs of a tall matrix.
  size_t bytes(const Matrices& input) const { return 3 * bytes_of_each + 2 * matrix_bytes(input); }
  void* elements(const LibraryCall& call) const { return array_at<void>(call.workspace); }
  void* integers(const LibraryCall& call) const { return array_at<void>(call.workspace + bytes_of_each); }
  void* reals(const LibraryCall& call) const { return array_at<void>(call.workspace + 2 * bytes_of_each); }

  static size_t matrix_bytes(const Matrices& input) {
    return static_cast<size_t>(input.rows * input.columns) * Type(input.type).size();
  }

  int count;
  size_t bytes_of_each;
};

// One matrix of a batch.
struct Job {
  // Its part of an output that has so many elements of that size for each matrix.
  void* output(size_t which, int64_t elements, size_t size) const {
    return array_at<void>(call.outputs[which] + index * static_cast<size_t>(elements) * size);
  }
  void* output(size_t which, int64_t elements) const { return output(which, elements, type.size()); }

  // LAPACK's iterations may never end on other numbers, and its checks then stop the process.
  bool is_finite(bool only_lower_triangle) const {
    const size_t parts = type.is_complex() ? 2 : 1;
    for (int column = 0; column < columns; ++column) {
      const size_t start = static_cast<size_t>(column) * static_cast<size_t>(rows);
      for (size_t at = (start + static_cast<size_t>(only_lower_triangle ? column : 0)) * parts;
           at < (start + static_cast<size_t>(rows)) * parts; ++at) {
        if (!std::isfinite(type.part().id() == CUPOLA_F64 ? static_cast<double*>(matrix)[at]
                                                          : static_cast<float*>(matrix)[at])) {
          *status = 1;
          return false;
        }
      }
    }
    return true;
  }

  const LibraryCall& call;
  size_t index;
  Type type;
  int rows, columns;
  void* matrix;
  int* status;
};

template <class Action>
void for_each_matrix(const Matrices& input, const LibraryCall& call, const Action& action) {
  const size_t bytes = Work::matrix_bytes(input);
  for (size_t index = 0; index < static_cast<size_t>(input.count); ++index) {
    void* matrix = array_at<void>(call.outputs[1] + index * bytes);
    std::memcpy(matrix, array_at<void>(call.inputs[0] + index * bytes), bytes);
    action(Job{call, index, Type(input.type), static_cast<int>(input.rows), static_cast<int>(input.columns),
               matrix, array_at<int>(call.outputs[0]) + index});
  }
}

constexpr int64_t kSquaresForEigh = 2;
constexpr int64_t kSquaresForSvd = 5;

}  // namespace

size_t prepare(const backend::Cholesky& /*routine*/) { return lapack.get(), 0; }
size_t prepare(const backend::Lu& /*routine*/) { return lapack.get(), 0; }
size_t prepare(const backend::Qr& routine) { return Work(routine.input, 1).bytes_of_each; }
size_t prepare(const backend::Eigh& routine) {
  return Work(routine.input, kSquaresForEigh).bytes(routine.input);
}
size_t prepare(const backend::Eig& routine) { return Work(routine.input, 0).bytes(routine.input); }
size_t prepare(const backend::Svd& routine) {
  return Work(routine.input, kSquaresForSvd).bytes(routine.input);
}

void run(const backend::Cholesky& routine, const LibraryCall& call) {
  const Fortran factor(routine.input, "potrf", "potrf");
  for_each_matrix(routine.input, call,
                  [&](const Job& job) { factor("L", job.rows, job.matrix, job.rows, job.status); });
}

void run(const backend::Lu& routine, const LibraryCall& call) {
  const Fortran factor(routine.input, "getrf", "getrf");
  const Fortran solve(routine.input, "getrs", "getrs");
  const int64_t elements = routine.input.rows * routine.right_sides;
  const size_t bytes = static_cast<size_t>(elements) * Type(routine.input.type).size();
  for_each_matrix(routine.input, call, [&](const Job& job) {
    void* pivots = job.output(2, job.rows, sizeof(int));
    factor(job.rows, job.rows, job.matrix, job.rows, pivots, job.status);
    if (elements == 0) return;
    void* solutions = job.output(3, elements);
    std::memcpy(solutions, array_at<void>(call.inputs[1] + job.index * bytes), bytes);
    if (*job.status == 0)
      solve("N", job.rows, static_cast<int>(routine.right_sides), job.matrix, job.rows, pivots, solutions,
            job.rows, job.status);
  });
}

void run(const backend::Qr& routine, const LibraryCall& call) {
  const Fortran factor(routine.input, "geqrf", "geqrf");
  const Fortran expand(routine.input, "orgqr", "ungqr");
  const Work work(routine.input, 1);
  const auto diagonal = static_cast<int>(routine.input.diagonal());
  for_each_matrix(routine.input, call, [&](const Job& job) {
    void* scales = job.output(2, diagonal);
    factor(job.rows, job.columns, job.matrix, job.rows, scales, work.elements(call), work.count, job.status);
    if (routine.columns_of_q == 0) return;
    void* q = job.output(3, job.rows * routine.columns_of_q);
    std::memcpy(q, job.matrix, static_cast<size_t>(routine.input.rows * diagonal) * job.type.size());
    expand(job.rows, static_cast<int>(routine.columns_of_q), diagonal, q, job.rows, scales,
           work.elements(call), work.count, job.status);
  });
}

void run(const backend::Eigh& routine, const LibraryCall& call) {
  const Fortran factor(routine.input, "syevd", "heevd");
  const Work work(routine.input, kSquaresForEigh);
  const char* wanted = routine.has_vectors ? "V" : "N";
  for_each_matrix(routine.input, call, [&](const Job& job) {
    void* values = job.output(2, job.rows, job.type.part().size());
    if (!job.is_finite(true)) return;
    if (job.type.is_complex()) {
      factor(wanted, "L", job.rows, job.matrix, job.rows, values, work.elements(call), work.count,
             work.reals(call), work.count, work.integers(call), work.count, job.status);
    } else {
      factor(wanted, "L", job.rows, job.matrix, job.rows, values, work.elements(call), work.count,
             work.integers(call), work.count, job.status);
    }
  });
}

void run(const backend::Eig& routine, const LibraryCall& call) {
  const Fortran factor(routine.input, "", "geev");
  const Work work(routine.input, 0);
  for_each_matrix(routine.input, call, [&](const Job& job) {
    void* vectors = job.output(3, routine.input.rows * job.rows);
    if (job.is_finite(false))
      factor("N", "V", job.rows, job.matrix, job.rows, job.output(2, job.rows), vectors, 1, vectors, job.rows,
             work.elements(call), work.count, work.reals(call), job.status);
  });
}

void run(const backend::Svd& routine, const LibraryCall& call) {
  const Fortran factor(routine.input, "gesdd", "gesdd");
  const Work work(routine.input, kSquaresForSvd);
  const char* wanted = routine.columns_of_u == 0                       ? "N"
                       : routine.columns_of_u == routine.input.columns ? "S"
                                                                       : "A";
  for_each_matrix(routine.input, call, [&](const Job& job) {
    void* values = job.output(2, job.columns, job.type.part().size());
    void* u = job.output(3, job.rows * routine.columns_of_u);
    void* v = job.output(4, routine.columns_of_u > 0 ? routine.input.columns * job.columns : 0);
    if (!job.is_finite(false)) return;
    if (job.type.is_complex()) {
      factor(wanted, job.rows, job.columns, job.matrix, job.rows, values, u, job.rows, v, job.columns,
             work.elements(call), work.count, work.reals(call), work.integers(call), job.status);
    } else {
      factor(wanted, job.rows, job.columns, job.matrix, job.rows, values, u, job.rows, v, job.columns,
             work.elements(call), work.count, work.integers(call), job.status);
    }
  });
}

}  // namespace cupola::host::routines

cupola::backend::Dependency cupola::host::lapack_dependency() {
  const SharedLibrary& file = routines::lapack.get();
  int major = 0;
  int minor = 0;
  int patch = 0;
  file.require<void (*)(int*, int*, int*)>("ilaver_")(&major, &minor, &patch);
  return {file.path(), concat(major, '.', minor, '.', patch)};
}
