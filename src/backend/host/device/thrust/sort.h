#error "Thrust cannot run on the host; guard <thrust/sort.h> with __CUDA_ARCH__"
