// nvcc makes a cubin and a fatbin of this.
__device__ int calls;

extern "C" __global__ void count() { atomicAdd(&calls, 1); }
