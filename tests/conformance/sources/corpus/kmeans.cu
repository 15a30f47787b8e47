// One step of Lloyd's algorithm in the plane.
#include <float.h>

#include <chrono>
#include <fstream>
#include <random>
#include <sstream>

__global__ void assign(const double2* points, int n, const double2* means, int k, int* labels, double2* sums,
                       int* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double nearest = DBL_MAX;
  int label = 0;
  for (int c = 0; c < k; ++c) {
    const double distance = hypot(points[i].x - means[c].x, points[i].y - means[c].y);
    if (distance < nearest) nearest = distance, label = c;
  }
  labels[i] = label;
  atomicAdd(&sums[label].x, points[i].x);
  atomicAdd(&sums[label].y, points[i].y);
  atomicAdd(&counts[label], 1);
}

__global__ void move_means(double2* means, const double2* sums, const int* counts) {
  const int c = threadIdx.x;
  if (counts[c] > 0) means[c] = make_double2(sums[c].x / counts[c], sums[c].y / counts[c]);
}
