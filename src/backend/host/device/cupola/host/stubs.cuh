// Launches, in a program's host code. As under nvcc, `k<<<config>>>(args)` sets the configuration aside and
// calls `k`, so that the compiler picks the overload and converts the arguments. The body of `k` then only
// launches.
#pragma once

#include <cuda_runtime.h>

namespace cupola_host {

// A temporary that lasts through the call. They nest, since an argument may launch a kernel too.
struct Configuration {
  static const Configuration*& innermost() {
    static thread_local const Configuration* configuration;
    return configuration;
  }

  Configuration(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr)
      : grid(grid), block(block), shared_bytes(shared_bytes), stream(stream), outer(innermost()) {
    innermost() = this;
  }
  ~Configuration() { innermost() = outer; }

  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  const Configuration* outer;
};

// Where the bytes of an argument are. A reference is passed as a pointer.
template <class T>
struct Argument {
  void* bytes() { return address; }
  void* address;
};
template <class T>
struct Argument<T&> {
  void* bytes() { return &address; }
  void* address;
};

inline void launch_with(const void* kernel, std::initializer_list<void*> arguments) {
  const Configuration* config = Configuration::innermost();
  if (config == nullptr) {
    fputs("cupola: a kernel was called without <<<...>>>\n", stderr);
    exit(1);
  }
  cudaLaunchKernel(kernel, config->grid, config->block, const_cast<void**>(arguments.begin()),
                   config->shared_bytes, config->stream);
}

template <class... Params>
void launch(const void* kernel, Params&... params) {
  launch_with(kernel, {Argument<Params>{(void*)__builtin_addressof(params)}.bytes()...});
}

// A __managed__ variable becomes a reference to the one in the file's module.
template <class T>
T& managed(T& shadow) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, (const void*)__builtin_addressof(shadow));
  return *static_cast<T*>(address);
}

}  // namespace cupola_host
