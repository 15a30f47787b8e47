#error "CUB cannot run on the host; guard <cub/block/block_scan.cuh> with __CUDA_ARCH__"
