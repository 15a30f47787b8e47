#error "Thrust cannot run on the host; guard <thrust/execution_policy.h> with __CUDA_ARCH__"
