// The runtime API for typed pointers, variables and kernels. This may come after a source's own macros, so
// its template parameters have reserved names.
#pragma once

#define CUPOLA_ALLOCATOR(name, parameters, ...) \
  template <class _Item>                        \
  cudaError_t name parameters {                 \
    return name((void**)address, __VA_ARGS__);  \
  }
CUPOLA_ALLOCATOR(cudaMalloc, (_Item * *address, size_t size), size)
CUPOLA_ALLOCATOR(cudaMallocManaged, (_Item * *address, size_t size, unsigned flags = cudaMemAttachGlobal),
                 size, flags)
CUPOLA_ALLOCATOR(cudaMallocPitch, (_Item * *address, size_t* pitch, size_t width, size_t height), pitch,
                 width, height)
CUPOLA_ALLOCATOR(cudaMallocAsync, (_Item * *address, size_t size, cudaStream_t stream), size, stream)
CUPOLA_ALLOCATOR(cudaMallocFromPoolAsync,
                 (_Item * *address, size_t size, cudaMemPool_t pool, cudaStream_t stream), size, pool, stream)
CUPOLA_ALLOCATOR(cudaHostAlloc, (_Item * *address, size_t size, unsigned flags), size, flags)
CUPOLA_ALLOCATOR(cudaHostGetDevicePointer, (_Item * *address, void* host, unsigned flags), host, flags)
#undef CUPOLA_ALLOCATOR

template <class _Item>
cudaError_t cudaMallocHost(_Item** address, size_t size, unsigned flags = 0) {
  return cudaHostAlloc((void**)address, size, flags);
}
template <class _Item>
cudaError_t cudaMallocAsync(_Item** address, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void**)address, size, pool, stream);
}

template <class _Variable>
cudaError_t cudaGetSymbolAddress(void** address, const _Variable& symbol) {
  return cudaGetSymbolAddress(address, (const void*)&symbol);
}
template <class _Variable>
cudaError_t cudaGetSymbolSize(size_t* size, const _Variable& symbol) {
  return cudaGetSymbolSize(size, (const void*)&symbol);
}
template <class _Variable>
cudaError_t cudaMemcpyToSymbol(const _Variable& symbol, const void* from, size_t size, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)&symbol, from, size, offset, kind);
}
template <class _Variable>
cudaError_t cudaMemcpyToSymbolAsync(const _Variable& symbol, const void* from, size_t size, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync((const void*)&symbol, from, size, offset, kind, stream);
}
template <class _Variable>
cudaError_t cudaMemcpyFromSymbol(void* to, const _Variable& symbol, size_t size, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)&symbol, size, offset, kind);
}
template <class _Variable>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const _Variable& symbol, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, size, offset, kind, stream);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

template <class _Kernel>
cudaError_t cudaLaunchKernel(_Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class _Kernel>
cudaError_t cudaLaunchCooperativeKernel(_Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class... _Params, class... _Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(_Params...),
                               _Args&&... args) {
  return [&](_Params... converted) {
    void* arguments[] = {&converted..., nullptr};
    return cudaLaunchKernelExC(config, (const void*)kernel, arguments);
  }(static_cast<_Args&&>(args)...);
}

template <class _Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, _Kernel* kernel) {
  return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class _Kernel>
cudaError_t cudaFuncSetAttribute(_Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class _Kernel>
cudaError_t cudaFuncSetCacheConfig(_Kernel* kernel, cudaFuncCache config) {
  return cudaFuncSetCacheConfig((const void*)kernel, config);
}

template <class _Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, _Kernel kernel, int threads,
                                                          size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared_bytes);
}
template <class _Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, _Kernel kernel, int threads,
                                                                   size_t shared_bytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared_bytes);
}

// The largest block that fits, and the grid of those that fills the device.
template <class _Kernel, class _SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, _Kernel kernel,
                                                           _SharedBytes shared_bytes, int most_threads = 0) {
  cudaFuncAttributes attributes;
  if (const cudaError_t error = cudaFuncGetAttributes(&attributes, (const void*)kernel)) return error;
  int threads = most_threads > 0 && most_threads < attributes.maxThreadsPerBlock
                    ? most_threads
                    : attributes.maxThreadsPerBlock;
  int blocks = 0;
  for (; threads > 0; threads = (threads - 1) / 32 * 32) {
    const cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void*)kernel,
                                                                            threads, shared_bytes(threads));
    if (error != cudaSuccess) return error;
    if (blocks > 0) break;
  }
  int multiprocessors = 0;
  const cudaError_t error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  *grid = blocks * multiprocessors;
  *block = threads;
  return error;
}
template <class _Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, _Kernel kernel, size_t shared_bytes = 0,
                                               int most_threads = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      grid, block, kernel, [=](int) { return shared_bytes; }, most_threads);
}

// The forms of CUDA 12 and before.
inline cudaError_t cudaMemPrefetchAsync(const void* address, size_t size, int device,
                                        cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(
      address, size, {device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device}, 0, stream);
}
inline cudaError_t cudaMemAdvise(const void* address, size_t size, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(address, size, advice,
                       {device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device});
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphNode_t*, char*,
                                        size_t) {
  return cudaGraphInstantiateWithFlags(exec, graph);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphNode_t* culprit,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, nullptr, nullptr};
  const cudaError_t error = cudaGraphExecUpdate(exec, graph, &info);
  if (culprit != nullptr) *culprit = info.errorNode;
  if (result != nullptr) *result = info.result;
  return error;
}
