// A program of cases, which `cupola run` and nvcc both build. Its arguments are a case's name, and then "bug"
// or "fixed". test_cases.py reads the cases from the source, and expects a finding at the lines that say `//
// here`.
#pragma once

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

constexpr int kCount = 1024;

struct Memory {
  int* released;
  int* const* table;  // of one pointer, to kCount written elements
  long other;         // the distance from `out` to a buffer that the kernel is not given, in elements
};

// Each has kCount elements. `in` counts from 0, `out` holds zeros, and nothing has written `fresh`.
using Kernel = void (*)(const int* in, int* out, int* fresh, Memory more);

struct Case {
  const char* name;
  Kernel bug, fixed;
  int blocks, threads, shared_bytes;
};

inline std::vector<Case> cases;

// `kind` and `words` are those of the finding.
#define BUG(name, blocks, threads, shared_bytes, kind, words)                                  \
  template <bool Fixed>                                                                        \
  __global__ void name(const int* in, int* out, int* fresh, Memory more);                      \
  const Case name##_case =                                                                     \
      cases.emplace_back(Case{#name, name<false>, name<true>, blocks, threads, shared_bytes}); \
  template <bool Fixed>                                                                        \
  __global__ void name(const int* in, int* out, int* fresh, Memory more)

#define WARNING BUG

// It leaves `expected` in out[0].
#define CORRECT(name, blocks, threads, shared_bytes, expected)                                         \
  __global__ void name(const int* in, int* out, int* fresh, Memory more);                              \
  const Case name##_case = cases.emplace_back(Case{#name, name, name, blocks, threads, shared_bytes}); \
  __global__ void name(const int* in, int* out, int* fresh, Memory more)

template <class T>
T* on_device(const std::vector<T>& values) {
  T* memory = nullptr;
  cudaMalloc(&memory, values.size() * sizeof(T));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

int main(int argc, char** argv) {
  std::vector<int> counting(kCount);
  std::iota(counting.begin(), counting.end(), 0);
  int* in = on_device(counting);
  int* out = on_device(std::vector<int>(kCount));
  int* other = on_device(counting);
  int* fresh = nullptr;
  cudaMalloc(&fresh, kCount * sizeof(int));
  Memory more = {on_device(counting), on_device(std::vector<int*>{on_device(counting)}), other - out};
  cudaFree(more.released);

  for (const Case& each : cases) {
    if (argc != 3 || std::strcmp(each.name, argv[1]) != 0) continue;
    const Kernel kernel = std::strcmp(argv[2], "bug") == 0 ? each.bug : each.fixed;
    void* arguments[] = {&in, &out, &fresh, &more};
    if (std::strstr(each.name, "grid_sync") != nullptr) {
      cudaLaunchCooperativeKernel((void*)kernel, each.blocks, each.threads, arguments, each.shared_bytes);
    } else {
      cudaLaunchKernel((void*)kernel, each.blocks, each.threads, arguments, each.shared_bytes);
    }
    int first = -1;
    const cudaError_t error = cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    std::printf("%s, out[0] = %d\n", cudaGetErrorName(error), first);
    return 0;
  }
  return 2;
}
