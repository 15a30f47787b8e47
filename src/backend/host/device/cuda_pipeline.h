#error "asynchronous copies and pipelines cannot run on the host; guard <cuda_pipeline.h> with __CUDA_ARCH__"
