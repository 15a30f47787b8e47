#error "asynchronous barriers cannot run on the host; guard <cuda_awbarrier.h> with __CUDA_ARCH__"
