#error "cuRAND cannot run on the host; guard <curand_kernel.h> with __CUDA_ARCH__"
