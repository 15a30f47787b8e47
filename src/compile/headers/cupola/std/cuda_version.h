#pragma once

#ifdef __CUDACC_VER_MAJOR__
#define _CUPOLA_CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#else
// The host passes for the oldest CUDA that Cupola runs on.
#define _CUPOLA_CUDA_VERSION 12040
#endif
