#error "Thrust cannot run on the host; guard <thrust/functional.h> with __CUDA_ARCH__"
