struct Factor {
  float slope, offset;
};

__global__ void scale(float* values, Factor factor) {
  values[threadIdx.x] = factor.slope * values[threadIdx.x] + factor.offset;
}
