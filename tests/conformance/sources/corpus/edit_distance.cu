// Levenshtein distance by anti-diagonals, in one block with a thread for each row of the table.
#include <cstdint>
#include <utility>

__global__ void edit_distance(const char* a, const char* b, int b_length, std::int16_t* distance) {
  extern __shared__ std::int16_t diagonals[];
  const int i = threadIdx.x, rows = blockDim.x;
  auto older = diagonals, old = older + rows, current = old + rows;

  for (int sum = 0; sum < rows + b_length; ++sum) {
    const int j = sum - i;
    if (j >= 0 && j <= b_length) {
      current[i] =
          i == 0 || j == 0 ? sum : min(min(old[i], old[i - 1]) + 1, older[i - 1] + (a[i - 1] != b[j - 1]));
    }
    __syncthreads();
    auto spare = std::move(older);
    older = old, old = current, current = spare;
  }
  if (i == rows - 1) *distance = old[i];
}
