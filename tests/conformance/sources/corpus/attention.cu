// Causal attention that never stores the scores: keys and values pass through shared memory a tile at a time,
// and each thread rescales its query's output as the maximum grows. blockIdx.y is the head.
#include <cuda.h>
#include <cuda_runtime.h>

#include <cmath>
#include <limits>

constexpr int D = 16;
constexpr float kNothing = -std::numeric_limits<float>::infinity();

__global__ void attend(const float* Q, const float* K, const float* V, float* O, const int N) {
  extern __shared__ float sram[];
  const int tile = blockDim.x, query = blockIdx.x * tile + threadIdx.x, head = blockIdx.y * N * D;
  float(*keys)[D] = reinterpret_cast<float(*)[D]>(sram);
  float(*values)[D] = keys + tile;

  float q[D], o[D] = {};
  for (int d = 0; d < D; d++) q[d] = query < N ? Q[head + query * D + d] / sqrt((float)D) : 0;
  float peak = kNothing, total = 0;

  for (int first = 0; first <= blockIdx.x * tile; first += tile) {
    for (int i = threadIdx.x; i < min(tile, N - first) * D; i += tile) {
      keys[i / D][i % D] = K[head + first * D + i];
      values[i / D][i % D] = V[head + first * D + i];
    }
    __syncthreads();
    for (int j = 0; j < tile && first + j <= query && query < N; j++) {
      float score = 0;
      for (int d = 0; d < D; d++) score += q[d] * keys[j][d];
      const float new_peak = max(peak, score);
      const float shrink = std::exp(peak - new_peak), weight = std::exp(score - new_peak);
      total = total * shrink + weight;
      for (int d = 0; d < D; d++) o[d] = o[d] * shrink + weight * values[j][d];
      peak = new_peak;
    }
    __syncthreads();
  }
  for (int d = 0; d < D && query < N; d++) O[head + query * D + d] = o[d] / total;
}
