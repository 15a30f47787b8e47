#include "check.h"

int plain_round_trip(int value) {
  int2 pair = make_int2(0, value);
  void* new;
  OK(cudaMalloc(&new, sizeof pair));
  OK(cudaMemcpy(new, &pair, sizeof pair, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(&pair.x, (int*)new + 1, sizeof(int), cudaMemcpyDeviceToHost));
  OK(cudaFree(new));
  return pair.x;
}
