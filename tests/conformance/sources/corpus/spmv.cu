// y = A x for a sparse matrix in CSR form, with eight lanes to a row.
#include <cstddef>
#include <type_traits>

namespace sparse {

constexpr int kLanes = 8;

template <typename Real, typename = std::enable_if_t<std::is_floating_point<Real>::value>>
__device__ Real sum_of_lanes(Real value) {
  for (int offset = kLanes / 2; offset; offset /= 2)
    value += __shfl_down_sync(0xffffffff, value, offset, kLanes);
  return value;
}

__global__ void spmv(std::size_t rows, const int* __restrict__ starts, const int* __restrict__ columns,
                     const double* __restrict__ values, const double* __restrict__ x,
                     double* __restrict__ y) {
  const std::size_t row = (blockIdx.x * blockDim.x + threadIdx.x) / kLanes;
  const int lane = threadIdx.x % kLanes;
  double sum = 0;
  if (row < rows) {
    for (int j = starts[row] + lane; j < starts[row + 1]; j += kLanes)
      sum += values[j] * __ldg(&x[columns[j]]);
  }
  sum = sum_of_lanes(sum);
  if (row < rows && lane == 0) y[row] = sum;
}

}  // namespace sparse
