#error "Thrust cannot run on the host; guard <thrust/complex.h> with __CUDA_ARCH__"
