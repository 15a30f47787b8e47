#error "asynchronous barriers cannot run on the host; guard <cuda_awbarrier_primitives.h> with __CUDA_ARCH__"
