#error "CUB cannot run on the host; guard <cub/block/block_load.cuh> with __CUDA_ARCH__"
