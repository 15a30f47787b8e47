// The runtime API. With an argument, it ends in that kind of fault instead.
#include <cooperative_groups.h>

#include <atomic>
#include <cassert>
#include <string>
#include <thread>
#include <vector>

#include "check.h"

int failures = 0;

__device__ int variable = 3;

__global__ void add(int* x, int amount) { atomicAdd(x, amount); }
__global__ void times(int* x, int factor) { *x *= factor; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void asserts(int value) { assert(value == 1); }
__global__ void traps() { __trap(); }
__global__ void through_shared(int* x, int index) {
  extern __shared__ int cells[];
  cells[index] = 9;
  __syncthreads();
  *x = cells[index];
}
__global__ void across_grid(int* x) {
  if (threadIdx.x == 0) atomicAdd(x, 1);
  cooperative_groups::this_grid().sync();
  if (threadIdx.x + blockIdx.x == 0) x[1] = x[0];
}

int read(const int* on_device) {
  int value = -1;
  OK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

// Holds a stream up until it is opened.
struct Gate {
  explicit Gate(cudaStream_t stream) {
    OK(cudaLaunchHostFunc(
        stream,
        [](void* flag) {
          while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
        },
        &is_open));
  }
  std::atomic<bool> is_open{false};
};

void devices() {
  int count = 0, value = 0;
  OK(cudaGetDeviceCount(&count));
  GIVES(cudaErrorInvalidDevice, cudaSetDevice(count));
  GIVES(cudaErrorInvalidDevice, cudaPeekAtLastError());
  std::thread([] { OK(cudaGetLastError()); }).join();
  OK(cudaSetDevice(0));
  GIVES(cudaErrorInvalidDevice, cudaGetLastError());
  OK(cudaGetLastError());

  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  EXPECT(device.warpSize == 32 && device.maxThreadsPerBlock == 1024 && device.sharedMemPerBlock == 48 << 10);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
  EXPECT(value == device.multiProcessorCount && value > 0);
  size_t limit = 0;
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  EXPECT(limit == 64 << 20);
  EXPECT(std::string(cudaGetErrorString(cudaErrorMemoryAllocation)) == "out of memory");
}

void memory() {
  int *device, *pinned, *managed, pageable[4] = {1, 2, 3, 4};
  GIVES(cudaErrorMemoryAllocation, cudaMalloc(&device, size_t{1} << 60));
  OK(cudaMalloc(&device, 0));
  EXPECT(device == nullptr);
  OK(cudaFree(nullptr));
  OK(cudaMalloc(&device, sizeof pageable));
  OK(cudaMallocHost(&pinned, sizeof pageable));
  OK(cudaMallocManaged(&managed, sizeof pageable));
  EXPECT(reinterpret_cast<size_t>(device) % 256 == 0);

  OK(cudaMemcpy(device, pageable, sizeof pageable, cudaMemcpyDefault));
  OK(cudaMemset(device + 1, 0x101, sizeof(int)));
  OK(cudaMemcpy(managed, device, sizeof pageable, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(pinned, managed, sizeof pageable, cudaMemcpyDeviceToHost));
  EXPECT(pinned[0] == 1 && pinned[1] == 0x01010101 && pinned[3] == 4);

  GIVES(cudaErrorInvalidValue, cudaMemcpy(device + 1, pageable, sizeof pageable, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(pageable, pageable + 1, sizeof(int), cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(nullptr, device, sizeof(int), cudaMemcpyDeviceToHost));
  GIVES(cudaErrorInvalidMemcpyDirection,
        cudaMemcpy(device, pageable, sizeof(int), static_cast<cudaMemcpyKind>(7)));
  GIVES(cudaErrorInvalidValue, cudaMemset(pageable, 0, sizeof pageable));
  GIVES(cudaErrorInvalidValue, cudaFree(device + 1));
  GIVES(cudaErrorInvalidValue, cudaFree(pinned));
  GIVES(cudaErrorInvalidValue, cudaFreeHost(device));

  const auto type_of = [](const void* address) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, address));
    return attributes.type;
  };
  EXPECT(type_of(device + 1) == cudaMemoryTypeDevice && type_of(pinned) == cudaMemoryTypeHost);
  EXPECT(type_of(managed) == cudaMemoryTypeManaged && type_of(pageable) == cudaMemoryTypeUnregistered);

  std::vector<int> registered(4096);
  int* mapped;
  OK(cudaHostRegister(registered.data(), 4096 * sizeof(int), cudaHostRegisterMapped));
  GIVES(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(registered.data(), 8, 0));
  OK(cudaHostGetDevicePointer(&mapped, registered.data(), 0));
  add<<<1, 1>>>(mapped, 6);
  OK(cudaDeviceSynchronize());
  OK(cudaHostUnregister(registered.data()));
  GIVES(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(registered.data()));
  EXPECT(registered[0] == 6);

  OK(cudaFree(device));
  GIVES(cudaErrorInvalidValue, cudaFree(device));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
}

void boxes() {
  char rows[3][2] = {{1, 2}, {3, 4}, {5, 6}}, back[3][2] = {};
  char* plane;
  size_t pitch = 0;
  OK(cudaMallocPitch(&plane, &pitch, 2, 3));
  OK(cudaMemcpy2D(plane, pitch, rows, 2, 2, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(plane + pitch, pitch, 9, 1, 2));
  OK(cudaMemcpy2DAsync(back, 2, plane, pitch, 2, 3, cudaMemcpyDeviceToHost));
  EXPECT(pitch == 512 && back[0][0] == 1 && back[1][0] == 9 && back[1][1] == 4 && back[2][0] == 9);
  GIVES(cudaErrorInvalidPitchValue, cudaMemcpy2D(plane, pitch, rows, 1, 2, 3, cudaMemcpyHostToDevice));

  cudaMemcpy3DParms copy = {};
  OK(cudaMalloc3D(&copy.dstPtr, make_cudaExtent(2, 2, 3)));
  OK(cudaMemset3D(copy.dstPtr, 7, make_cudaExtent(2, 2, 3)));
  copy.srcPtr = make_cudaPitchedPtr(rows, 2, 2, 1);
  copy.dstPos = make_cudaPos(0, 1, 0);
  copy.extent = make_cudaExtent(2, 1, 3);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  char column[6];
  OK(cudaMemcpy2D(column, 1, copy.dstPtr.ptr, copy.dstPtr.pitch, 1, 6, cudaMemcpyDeviceToHost));
  EXPECT(std::string(column, 6) == "\7\1\7\3\7\5");
}

void streams(int* x) {
  cudaStream_t blocking, apart;
  cudaEvent_t start, end, untimed;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  float time = -1;
  OK(cudaEventQuery(start));
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, start, end));
  times<<<1, 1>>>(x, 0);
  add<<<1, 1>>>(x, 1);
  OK(cudaDeviceSynchronize());
  cudaGetLastError();

  OK(cudaEventRecord(start, blocking));
  Gate gate(blocking);
  add<<<1, 1, 0, blocking>>>(x, 2);
  times<<<1, 1>>>(x, 10);
  add<<<1, 1, 0, blocking>>>(x, 4);
  OK(cudaEventRecord(end, blocking));
  OK(cudaStreamSynchronize(apart));
  GIVES(cudaErrorNotReady, cudaStreamQuery(blocking));
  GIVES(cudaErrorNotReady, cudaEventQuery(end));
  GIVES(cudaErrorNotReady, cudaEventElapsedTime(&time, start, end));
  OK(cudaGetLastError());
  OK(cudaStreamWaitEvent(apart, end));
  times<<<1, 1, 0, apart>>>(x, 2);
  static int seen = 0;
  OK(cudaStreamAddCallback(
      apart, [](cudaStream_t, cudaError_t status, void*) { seen = 1 + status; }, nullptr, 0));
  OK(cudaEventRecord(untimed, apart));
  gate.is_open = true;
  OK(cudaEventSynchronize(untimed));
  EXPECT(seen == 1 && read(x) == 68);
  OK(cudaEventElapsedTime(&time, start, end));
  EXPECT(time >= 0);
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, start, untimed));

  int *scratch, source = 5;
  OK(cudaMallocAsync(&scratch, sizeof source, blocking));
  OK(cudaMemcpyAsync(scratch, &source, sizeof source, cudaMemcpyHostToDevice, blocking));
  source = 0;
  OK(cudaMemcpyAsync(x, scratch, sizeof source, cudaMemcpyDeviceToDevice, blocking));
  OK(cudaFreeAsync(scratch, blocking));
  OK(cudaStreamDestroy(blocking));
  add<<<1, 1, 0, cudaStreamPerThread>>>(x + 1, 1);
  EXPECT(read(x) == 5);
  OK(cudaEventDestroy(start));
}

void launches(int* x) {
  cudaGetLastError();
  const auto is_refused = [] {
    const cudaError_t error = cudaGetLastError();
    return error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue;  // by CUDA's version
  };
  add<<<1, 1025>>>(x, 1);
  EXPECT(is_refused());
  add<<<0, 1>>>(x, 1);
  EXPECT(is_refused());
  bounded<<<1, 65>>>();
  EXPECT(is_refused());
  through_shared<<<1, 1, 64 << 10>>>(x, 0);
  GIVES(cudaErrorInvalidValue, cudaGetLastError());
  OK(cudaFuncSetAttribute(through_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  through_shared<<<1, 1, 64 << 10>>>(x, 16000);
  OK(cudaGetLastError());
  EXPECT(read(x) == 9);

  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, bounded));
  int grid = 0, block = 0;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  EXPECT(attributes.maxThreadsPerBlock == 64 && block == 64 && grid > 0);

  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, across_grid, 0, 128));
  OK(cudaMemset(x, 0, 2 * sizeof(int)));
  void* arguments[] = {&x};
  OK(cudaLaunchCooperativeKernel(across_grid, grid, block, arguments));
  EXPECT(read(x + 1) == grid);
  GIVES(cudaErrorCooperativeLaunchTooLarge,
        cudaLaunchCooperativeKernel(across_grid, 1 << 20, block, arguments));
}

void graphs(int* x) {
  cudaStream_t stream, branch;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&branch));
  OK(cudaEventCreate(&event));
  const auto capture = [&](int amount, bool joins) {
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<1, 1, 0, stream>>>(x, amount);
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(branch, event));
    times<<<1, 1, 0, branch>>>(x, 2);
    OK(cudaEventRecord(event, branch));
    if (joins) OK(cudaStreamWaitEvent(stream, event));
    return cudaStreamEndCapture(stream, &graph);
  };
  OK(cudaMemset(x, 0, sizeof(int)));
  OK(capture(1, true));
  EXPECT(read(x) == 0);
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphLaunch(exec, stream));
  OK(capture(3, true));
  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphExecUpdate(exec, graph, &update));
  OK(cudaGraphLaunch(exec, stream));
  EXPECT(read(x) == 10);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  GIVES(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(stream));
  GIVES(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));

  cudaGraphNode_t nodes[5];
  cudaMemAllocNodeParams allocation = {};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocation.bytesize = sizeof(int);
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemAllocNode(nodes, graph, nullptr, 0, &allocation));
  const cudaMemsetParams set = {allocation.dptr, 0, 1000, sizeof(int), 1, 1};
  OK(cudaGraphAddMemsetNode(nodes + 1, graph, nodes, 1, &set));
  int amount = 1;
  void* arguments[] = {&allocation.dptr, &amount};
  const cudaKernelNodeParams launch = {reinterpret_cast<void*>(add), 1, 2, 0, arguments, nullptr};
  OK(cudaGraphAddKernelNode(nodes + 2, graph, nodes + 1, 1, &launch));
  OK(cudaGraphAddMemcpyNode1D(nodes + 3, graph, nodes + 2, 1, x, allocation.dptr, sizeof(int),
                              cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddMemFreeNode(nodes + 4, graph, nodes + 3, 1, allocation.dptr));
  GIVES(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, graph, &update));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, stream));
  EXPECT(read(x) == 1002);
  amount = 5;
  OK(cudaGraphExecKernelNodeSetParams(exec, nodes[2], &launch));
  OK(cudaGraphLaunch(exec, stream));
  EXPECT(read(x) == 1010);

  GIVES(cudaErrorStreamCaptureUnjoined, capture(1, false));
}

void reset(int* x) {
  int value = 8;
  OK(cudaMemcpyToSymbol(variable, &value, sizeof value));
  OK(cudaDeviceReset());
  GIVES(cudaErrorInvalidValue, cudaFree(x));
  OK(cudaMemcpyFromSymbol(&value, variable, sizeof value));
  EXPECT(value == 3);
}

void fault(const std::string& kind, int* x) {
  const cudaError_t error = kind == "assert" ? cudaErrorAssert
                            : kind == "trap" ? cudaErrorLaunchFailure
                                             : cudaErrorIllegalAddress;
  if (kind == "assert") asserts<<<1, 1>>>(0);
  if (kind == "trap") traps<<<1, 1>>>();
  if (kind == "address") times<<<1, 1>>>(nullptr, 2);
  GIVES(error, cudaDeviceSynchronize());
  GIVES(error, cudaGetLastError());
  GIVES(error, cudaGetLastError());
  GIVES(error, cudaMemset(x, 0, sizeof(int)));
  GIVES(error, cudaMalloc(&x, sizeof(int)));
  int count = 0;
  OK(cudaGetDeviceCount(&count));
}

int main(int argc, char** argv) {
  devices();
  int* x;
  OK(cudaMalloc(&x, 2 * sizeof(int)));
  OK(cudaMemset(x, 0, 2 * sizeof(int)));
  if (argc > 1) {
    fault(argv[1], x);
    return failures;
  }
  memory();
  boxes();
  streams(x);
  launches(x);
  graphs(x);
  reset(x);
  return failures;
}
