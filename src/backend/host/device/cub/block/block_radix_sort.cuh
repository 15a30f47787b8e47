#error "CUB cannot run on the host; guard <cub/block/block_radix_sort.cuh> with __CUDA_ARCH__"
