#error "CUB cannot run on the host; guard <cub/cub.cuh> with __CUDA_ARCH__"
