#error "Thrust cannot run on the host; guard <thrust/device_vector.h> with __CUDA_ARCH__"
