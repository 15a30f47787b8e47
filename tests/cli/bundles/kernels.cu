// Each .cupola file here is what a release made of this, with
//   cupola build kernels.cu --arch sm_75 --host --type T=i16 --instantiate 'gather<3>' -o format-N.cupola
// It calls on each service that a module gets from the host. Never build one again: add the next.
struct Step {
  T by;
  double scale;
};
__device__ int blocks_done;
__constant__ int offsets[2] = {100, 200};

extern "C" __global__ void shift(T* x, Step step) { x[threadIdx.x] = x[threadIdx.x] * step.scale + step.by; }

// out[i] = Times * (63 - (i ^ 1)) + 200 + 32
template <int Times>
__global__ void gather(int* out) {
  extern __shared__ int reversed[];
  volatile __shared__ int count;
  reversed[63 - threadIdx.x] = Times * threadIdx.x;
  const int odd = __syncthreads_count(threadIdx.x % 2);
  if (threadIdx.x == 0) count = odd;
  __syncthreads();
  out[threadIdx.x] = __shfl_xor_sync(__activemask(), reversed[threadIdx.x], 1) + offsets[1] + count;
  if (threadIdx.x == 0) atomicAdd(&blocks_done, 1);
}
