// These programs pass under nvcc on a GPU as they do under `cupola run`.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>

extern int failures;

#define EXPECT(...)        \
  ((__VA_ARGS__) ? (void)0 \
                 : (void)(++failures, printf("%s:%d: not so: %s\n", __FILE__, __LINE__, #__VA_ARGS__)))

static inline void expect_code(cudaError_t expected, cudaError_t actual, const char* file, int line) {
  if (actual == expected) return;
  ++failures;
  printf("%s:%d: %s, not %s\n", file, line, cudaGetErrorName(actual), cudaGetErrorName(expected));
}
#define GIVES(error, ...) expect_code(error, (__VA_ARGS__), __FILE__, __LINE__)
#define OK(...) GIVES(cudaSuccess, __VA_ARGS__)
