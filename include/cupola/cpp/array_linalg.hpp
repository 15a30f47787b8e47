#ifndef CUPOLA_CPP_ARRAY_LINALG_HPP
#define CUPOLA_CPP_ARRAY_LINALG_HPP

#include <cupola/array_linalg.h>

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

inline Array cholesky(const Array& array, bool upper = false) {
  return internal::derive_array(cupola_array_cholesky, array, upper ? 1 : 0);
}

struct EighResult {
  Array eigenvalues;
  Array eigenvectors;
};

inline EighResult eigh(const Array& array) {
  std::vector<Array> results =
      internal::make_arrays(array.stream(), 2, cupola_array_eigh, array.stream().get(), array.get());
  return {std::move(results[0]), std::move(results[1])};
}

}  // namespace cpp
}  // namespace cupola

#endif
