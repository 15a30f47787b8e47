#error "CUB cannot run on the host; guard <cub/block/block_reduce.cuh> with __CUDA_ARCH__"
