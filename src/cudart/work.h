// Work for a stream, checked and with its arguments copied. It is queued at once, or kept in a graph.
#pragma once

#include <functional>

#include "cudart/api.h"
#include "runtime/stream.h"

namespace cupola::cudart {

struct Work {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::function<void(Stream&)> queue = [](Stream&) {};
};

Work launch_work(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                 bool cooperative);
Work copy_work(const cudaMemcpy3DParms& copy);
Work set_work(const cudaMemsetParams& set);
Work call_work(std::function<void()> call);
// The memory lasts as long as the work, and is at `address` each time that it runs.
Work allocation_work(void*& address, size_t size);
Work free_work(void* address);

cudaMemcpy3DParms linear_copy(void* to, const void* from, size_t size, cudaMemcpyKind kind);

// Adds it to the stream's capture, or else queues it, in order with the default stream.
void submit(cudaStream_t stream, Work work);

}  // namespace cupola::cudart
