#error "Thrust cannot run on the host; guard <thrust/reduce.h> with __CUDA_ARCH__"
