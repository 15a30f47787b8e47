#error "CUB cannot run on the host; guard <cub/warp/warp_scan.cuh> with __CUDA_ARCH__"
