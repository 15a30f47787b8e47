#error "CUB cannot run on the host; guard <cub/block/block_store.cuh> with __CUDA_ARCH__"
