// One level of a breadth-first search, from a queue of vertices to the next.
#include <limits.h>
#include <stdbool.h>

#define UNSEEN INT_MAX

__device__ int next_size;

__global__ void expand(const int* starts, const int* targets, const int* frontier, int size, int* depths,
                       int* next) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const int vertex = frontier[i];
  for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
    const bool is_first = atomicCAS(&depths[targets[edge]], UNSEEN, depths[vertex] + 1) == UNSEEN;
    if (is_first) next[atomicAdd(&next_size, 1)] = targets[edge];
  }
}
