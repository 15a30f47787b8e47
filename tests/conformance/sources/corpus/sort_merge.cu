// One pass of a stable merge sort: each thread finds its element's rank in the neighbouring run.
#include <algorithm>
#include <functional>

struct Record {
  int key;
  int payload;
};

template <class Before>
__host__ __device__ int count_while(const Record* run, int length, Before before) {
  int low = 0, high = length;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (before(run[middle].key))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

__global__ void merge_runs(const Record* in, Record* out, int n, int run) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Record mine = in[i];
  const bool in_left = i / run % 2 == 0;
  const int other = min((i / run ^ 1) * run, n);
  const int rank = count_while(in + other, min(run, n - other),
                               [=](int key) { return in_left ? key < mine.key : key <= mine.key; });
  out[i / (2 * run) * (2 * run) + i % run + rank] = mine;
}
