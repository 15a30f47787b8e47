// The part of the CUDA Driver API that Cupola calls, declared here so that it builds with no toolkit.
// tests/backend/cuda/declarations_test.cpp holds it to cuda.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cupola::cuda {

// Entry points are asked for as they were in this version, 12.4, which is also the oldest driver that works.
constexpr int kApiVersion = 12040;

using Result = int;
using DevicePointer = unsigned long long;
using ContextHandle = struct CUctx_st*;
using StreamHandle = struct CUstream_st*;
using EventHandle = struct CUevent_st*;
using ModuleHandle = struct CUmod_st*;
using FunctionHandle = struct CUfunc_st*;
using PoolHandle = struct CUmemPoolHandle_st*;
using GraphHandle = struct CUgraph_st*;
using NodeHandle = struct CUgraphNode_st*;
using ExecHandle = struct CUgraphExec_st*;

// Cupola's name, the toolkit's, and the value.
#define CUPOLA_CUDA_CONSTANTS(X)                                                              \
  X(kSuccess, CUDA_SUCCESS, 0)                                                                \
  X(kInvalidValue, CUDA_ERROR_INVALID_VALUE, 1)                                               \
  X(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                \
  X(kDeinitialized, CUDA_ERROR_DEINITIALIZED, 4)                                              \
  X(kStubLibrary, CUDA_ERROR_STUB_LIBRARY, 34)                                                \
  X(kNoDevice, CUDA_ERROR_NO_DEVICE, 100)                                                     \
  X(kInvalidImage, CUDA_ERROR_INVALID_IMAGE, 200)                                             \
  X(kInvalidContext, CUDA_ERROR_INVALID_CONTEXT, 201)                                         \
  X(kNoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                       \
  X(kEccUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                     \
  X(kInvalidPtx, CUDA_ERROR_INVALID_PTX, 218)                                                 \
  X(kNvlinkUncorrectable, CUDA_ERROR_NVLINK_UNCORRECTABLE, 220)                               \
  X(kUnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                          \
  X(kContained, CUDA_ERROR_CONTAINED, 226)                                                    \
  X(kInvalidSource, CUDA_ERROR_INVALID_SOURCE, 300)                                           \
  X(kNotFound, CUDA_ERROR_NOT_FOUND, 500)                                                     \
  X(kNotReady, CUDA_ERROR_NOT_READY, 600)                                                     \
  X(kIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                         \
  X(kLaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                           \
  X(kLaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                           \
  X(kPeerAccessAlreadyEnabled, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 704)                   \
  X(kAssert, CUDA_ERROR_ASSERT, 710)                                                          \
  X(kAlreadyRegistered, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712)                       \
  X(kHardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                \
  X(kIllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                                 \
  X(kMisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                   \
  X(kInvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                              \
  X(kInvalidPc, CUDA_ERROR_INVALID_PC, 718)                                                   \
  X(kLaunchFailed, CUDA_ERROR_LAUNCH_FAILED, 719)                                             \
  X(kCooperativeLaunchTooLarge, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)                 \
  X(kTensorMemoryLeak, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                    \
  X(kNotSupported, CUDA_ERROR_NOT_SUPPORTED, 801)                                             \
  X(kMpsClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                              \
  X(kCaptureUnsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)                          \
  X(kCaptureInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901)                          \
  X(kExternalDevice, CUDA_ERROR_EXTERNAL_DEVICE, 911)                                         \
  X(kInvalidClusterSize, CUDA_ERROR_INVALID_CLUSTER_SIZE, 912)                                \
  X(kDeviceMaxThreads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                          \
  X(kDeviceMaxBlockX, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                 \
  X(kDeviceMaxGridX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                   \
  X(kDeviceWarpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                       \
  X(kDeviceMultiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                     \
  X(kDeviceComputeMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                    \
  X(kDeviceComputeMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                    \
  X(kDeviceUsesHostPointers, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 91) \
  X(kDeviceMaxSharedOptIn, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)         \
  X(kDeviceMaxPersistingL2, CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE, 108)            \
  X(kDeviceMaxL2Window, CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE, 109)               \
  X(kDeviceHasPools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)                         \
  X(kDeviceHasClusters, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 120)                              \
  X(kFunctionMaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                          \
  X(kFunctionSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                             \
  X(kFunctionLocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                               \
  X(kFunctionRegisters, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                        \
  X(kFunctionMaxDynamicShared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)            \
  X(kFunctionClusterX, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 11)                          \
  X(kLaunchL2Window, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, 1)                             \
  X(kLaunchCooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                   \
  X(kLaunchCluster, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                                 \
  X(kLaunchDependent, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)               \
  X(kLaunchPriority, CU_LAUNCH_ATTRIBUTE_PRIORITY, 8)                                         \
  X(kLaunchCarveout, CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 14)                \
  X(kAccessStreaming, CU_ACCESS_PROPERTY_STREAMING, 1)                                        \
  X(kAccessPersisting, CU_ACCESS_PROPERTY_PERSISTING, 2)                                      \
  X(kLimitPersistingL2, CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 6)                                 \
  X(kTensorU8, CU_TENSOR_MAP_DATA_TYPE_UINT8, 0)                                              \
  X(kTensorU16, CU_TENSOR_MAP_DATA_TYPE_UINT16, 1)                                            \
  X(kTensorU32, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2)                                            \
  X(kTensorI32, CU_TENSOR_MAP_DATA_TYPE_INT32, 3)                                             \
  X(kTensorU64, CU_TENSOR_MAP_DATA_TYPE_UINT64, 4)                                            \
  X(kTensorI64, CU_TENSOR_MAP_DATA_TYPE_INT64, 5)                                             \
  X(kTensorF16, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 6)                                           \
  X(kTensorF32, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 7)                                           \
  X(kTensorF64, CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 8)                                           \
  X(kTensorBf16, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 9)                                         \
  X(kTensorTf32, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, 11)                                        \
  X(kTensorNotInterleaved, CU_TENSOR_MAP_INTERLEAVE_NONE, 0)                                  \
  X(kTensorSwizzle32, CU_TENSOR_MAP_SWIZZLE_32B, 1)                                           \
  X(kTensorPromote64, CU_TENSOR_MAP_L2_PROMOTION_L2_64B, 1)                                   \
  X(kTensorNanFill, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA, 1)                     \
  X(kLaunchBufferPointer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)                           \
  X(kLaunchBufferSize, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)                                 \
  X(kJitErrorLog, CU_JIT_ERROR_LOG_BUFFER, 5)                                                 \
  X(kJitErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                  \
  X(kPointerMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                  \
  X(kPointerIsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                    \
  X(kPointerDeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                            \
  X(kPointerRangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                            \
  X(kPointerRangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                   \
  X(kMemoryDevice, CU_MEMORYTYPE_DEVICE, 2)                                                   \
  X(kMemoryUnified, CU_MEMORYTYPE_UNIFIED, 4)                                                 \
  X(kPoolReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                              \
  X(kPoolReservedBytes, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, 5)                              \
  X(kAllocationPinned, CU_MEM_ALLOCATION_TYPE_PINNED, 1)                                      \
  X(kLocationDevice, CU_MEM_LOCATION_TYPE_DEVICE, 1)                                          \
  X(kAccessReadWrite, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3)                                  \
  X(kHostAllocPortable, CU_MEMHOSTALLOC_PORTABLE, 1)                                          \
  X(kHostRegisterPortable, CU_MEMHOSTREGISTER_PORTABLE, 1)                                    \
  X(kStreamNonBlocking, CU_STREAM_NON_BLOCKING, 1)                                            \
  X(kUseNodePriority, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY, 8)                       \
  X(kNodeKernel, CU_GRAPH_NODE_TYPE_KERNEL, 0)                                                \
  X(kEdgeProgrammatic, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, 1)                              \
  X(kPortProgrammatic, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 1)                             \
  X(kSetCaptureDependencies, CU_STREAM_SET_CAPTURE_DEPENDENCIES, 1)                           \
  X(kCaptureModeRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                   \
  X(kEventDisableTiming, CU_EVENT_DISABLE_TIMING, 2)

#define CUPOLA_CUDA_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_CUDA_CONSTANTS(CUPOLA_CUDA_DEFINE_CONSTANT)
#undef CUPOLA_CUDA_DEFINE_CONSTANT

struct MemoryLocation {
  int type;
  int id;
};

struct PoolProperties {
  int allocation_type;
  int handle_types;
  MemoryLocation location;
  unsigned char reserved[72];
};

struct AccessDescription {
  MemoryLocation location;
  int flags;
};

struct alignas(8) LaunchAttributeValue {
  unsigned words[16];
};

struct L2Window {
  DevicePointer start;
  size_t size;
  float hit_ratio;
  int on_hit;
  int on_miss;
};

struct LaunchAttribute {
  int id;
  LaunchAttributeValue value;
};

struct LaunchConfig {
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  StreamHandle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct KernelNodeParams {
  FunctionHandle function;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  void** params;
  void** extra;
  void* kernel;
  ContextHandle context;
};

struct CopyNodeSide {
  size_t x, y, z, level;
  int memory_type;
  void* host;
  DevicePointer device;
  void* array;
  void* reserved;
  size_t pitch, height;
};

struct CopyNodeParams {
  CopyNodeSide source, destination;
  size_t width, height, depth;
};

struct FillNodeParams {
  DevicePointer destination;
  size_t pitch;
  unsigned value;
  unsigned element_size;
  size_t width, height;
};

struct GraphEdge {
  uint8_t from_port;
  uint8_t to_port;
  uint8_t type;
  uint8_t reserved[5];
};

struct alignas(128) EncodedTensorMap {
  uint64_t words[16];
};

struct HostNodeParams {
  void (*function)(void*);
  void* argument;
};

// Cupola's name, the driver's, the version that gave it the form that kApiVersion has, and its parameters.
#define CUPOLA_CUDA_ENTRY_POINTS(X)                                                                      \
  X(init, cuInit, 2000, (unsigned))                                                                      \
  X(get_error_name, cuGetErrorName, 6000, (Result, const char**))                                        \
  X(get_error_string, cuGetErrorString, 6000, (Result, const char**))                                    \
  X(device_get_count, cuDeviceGetCount, 2000, (int*))                                                    \
  X(device_get, cuDeviceGet, 2000, (int*, int))                                                          \
  X(device_get_name, cuDeviceGetName, 2000, (char*, int, int))                                           \
  X(device_get_uuid, cuDeviceGetUuid, 11040, (void*, int))                                               \
  X(device_total_memory, cuDeviceTotalMem, 3020, (size_t*, int))                                         \
  X(device_get_attribute, cuDeviceGetAttribute, 2000, (int*, int, int))                                  \
  X(primary_context_retain, cuDevicePrimaryCtxRetain, 7000, (ContextHandle*, int))                       \
  X(context_get_current, cuCtxGetCurrent, 4000, (ContextHandle*))                                        \
  X(context_push, cuCtxPushCurrent, 4000, (ContextHandle))                                               \
  X(context_pop, cuCtxPopCurrent, 4000, (ContextHandle*))                                                \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010, (int*))                             \
  X(stream_create, cuStreamCreateWithPriority, 5050, (StreamHandle*, unsigned, int))                     \
  X(stream_destroy, cuStreamDestroy, 4000, (StreamHandle))                                               \
  X(stream_query, cuStreamQuery, 2000, (StreamHandle))                                                   \
  X(stream_synchronize, cuStreamSynchronize, 2000, (StreamHandle))                                       \
  X(stream_wait_event, cuStreamWaitEvent, 3020, (StreamHandle, EventHandle, unsigned))                   \
  X(stream_get_context, cuStreamGetCtx, 9020, (StreamHandle, ContextHandle*))                            \
  X(stream_is_capturing, cuStreamIsCapturing, 10000, (StreamHandle, int*))                               \
  X(event_create, cuEventCreate, 2000, (EventHandle*, unsigned))                                         \
  X(event_destroy, cuEventDestroy, 4000, (EventHandle))                                                  \
  X(event_record, cuEventRecord, 2000, (EventHandle, StreamHandle))                                      \
  X(event_query, cuEventQuery, 2000, (EventHandle))                                                      \
  X(event_synchronize, cuEventSynchronize, 2000, (EventHandle))                                          \
  X(event_elapsed_time, cuEventElapsedTime, 2000, (float*, EventHandle, EventHandle))                    \
  X(pool_create, cuMemPoolCreate, 11020, (PoolHandle*, const PoolProperties*))                           \
  X(pool_set_attribute, cuMemPoolSetAttribute, 11020, (PoolHandle, int, void*))                          \
  X(pool_get_attribute, cuMemPoolGetAttribute, 11020, (PoolHandle, int, void*))                          \
  X(pool_trim, cuMemPoolTrimTo, 11020, (PoolHandle, size_t))                                             \
  X(pool_allocate, cuMemAllocFromPoolAsync, 11020, (DevicePointer*, size_t, PoolHandle, StreamHandle))   \
  X(free_async, cuMemFreeAsync, 11020, (DevicePointer, StreamHandle))                                    \
  X(allocate, cuMemAlloc, 3020, (DevicePointer*, size_t))                                                \
  X(free, cuMemFree, 3020, (DevicePointer))                                                              \
  X(memory_get_info, cuMemGetInfo, 3020, (size_t*, size_t*))                                             \
  X(host_allocate, cuMemHostAlloc, 2020, (void**, size_t, unsigned))                                     \
  X(host_free, cuMemFreeHost, 2000, (void*))                                                             \
  X(pointer_get_attributes, cuPointerGetAttributes, 7000, (unsigned, int*, void**, DevicePointer))       \
  X(copy, cuMemcpyAsync, 4000, (DevicePointer, DevicePointer, size_t, StreamHandle))                     \
  X(copy_to_device, cuMemcpyHtoDAsync, 3020, (DevicePointer, const void*, size_t, StreamHandle))         \
  X(copy_to_host, cuMemcpyDtoHAsync, 3020, (void*, DevicePointer, size_t, StreamHandle))                 \
  X(fill_8, cuMemsetD8Async, 3020, (DevicePointer, unsigned char, size_t, StreamHandle))                 \
  X(fill_16, cuMemsetD16Async, 3020, (DevicePointer, unsigned short, size_t, StreamHandle))              \
  X(fill_32, cuMemsetD32Async, 3020, (DevicePointer, unsigned, size_t, StreamHandle))                    \
  X(module_load, cuModuleLoadDataEx, 2010, (ModuleHandle*, const void*, unsigned, int*, void**))         \
  X(module_unload, cuModuleUnload, 2000, (ModuleHandle))                                                 \
  X(module_count_functions, cuModuleGetFunctionCount, 12040, (unsigned*, ModuleHandle))                  \
  X(module_list_functions, cuModuleEnumerateFunctions, 12040, (FunctionHandle*, unsigned, ModuleHandle)) \
  X(module_get_function, cuModuleGetFunction, 2000, (FunctionHandle*, ModuleHandle, const char*))        \
  X(module_get_global, cuModuleGetGlobal, 3020, (DevicePointer*, size_t*, ModuleHandle, const char*))    \
  X(function_get_name, cuFuncGetName, 12030, (const char**, FunctionHandle))                             \
  X(function_get_param, cuFuncGetParamInfo, 12040, (FunctionHandle, size_t, size_t*, size_t*))           \
  X(function_get_attribute, cuFuncGetAttribute, 2020, (int*, int, FunctionHandle))                       \
  X(function_set_attribute, cuFuncSetAttribute, 9000, (FunctionHandle, int, int))                        \
  X(launch, cuLaunchKernel, 4000,                                                                        \
    (FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, StreamHandle, \
     void**, void**))

// Without one of these, only the feature that calls it is lost.
#define CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(X)                                                                \
  X(launch_with_attributes, cuLaunchKernelEx, 11060, (const LaunchConfig*, FunctionHandle, void**, void**)) \
  X(launch_host_function, cuLaunchHostFunc, 10000, (StreamHandle, void (*)(void*), void*))                  \
  X(active_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050, (int*, FunctionHandle, int, size_t))  \
  X(best_block_size, cuOccupancyMaxPotentialBlockSize, 6050,                                                \
    (int*, int*, FunctionHandle, size_t (*)(int), size_t, int))                                             \
  X(get_priority_range, cuCtxGetStreamPriorityRange, 5050, (int*, int*))                                    \
  X(get_limit, cuCtxGetLimit, 3010, (size_t*, int))                                                         \
  X(set_limit, cuCtxSetLimit, 3010, (int, size_t))                                                          \
  X(encode_tensor_map, cuTensorMapEncodeTiled, 12000,                                                       \
    (EncodedTensorMap*, int, unsigned, void*, const uint64_t*, const uint64_t*, const unsigned*,            \
     const unsigned*, int, int, int, int))                                                                  \
  X(host_register, cuMemHostRegister, 6050, (void*, size_t, unsigned))                                      \
  X(host_unregister, cuMemHostUnregister, 4000, (void*))                                                    \
  X(can_access_peer, cuDeviceCanAccessPeer, 4000, (int*, int, int))                                         \
  X(enable_peer_access, cuCtxEnablePeerAccess, 4000, (ContextHandle, unsigned))                             \
  X(copy_peer, cuMemcpyPeerAsync, 4000,                                                                     \
    (DevicePointer, ContextHandle, DevicePointer, ContextHandle, size_t, StreamHandle))                     \
  X(pool_set_access, cuMemPoolSetAccess, 11020, (PoolHandle, const AccessDescription*, size_t))             \
  X(graph_create, cuGraphCreate, 10000, (GraphHandle*, unsigned))                                           \
  X(graph_destroy, cuGraphDestroy, 10000, (GraphHandle))                                                    \
  X(graph_add_kernel, cuGraphAddKernelNode, 12000,                                                          \
    (NodeHandle*, GraphHandle, const NodeHandle*, size_t, const KernelNodeParams*))                         \
  X(graph_add_copy, cuGraphAddMemcpyNode, 10000,                                                            \
    (NodeHandle*, GraphHandle, const NodeHandle*, size_t, const CopyNodeParams*, ContextHandle))            \
  X(graph_add_fill, cuGraphAddMemsetNode, 10000,                                                            \
    (NodeHandle*, GraphHandle, const NodeHandle*, size_t, const FillNodeParams*, ContextHandle))            \
  X(graph_add_host, cuGraphAddHostNode, 10000,                                                              \
    (NodeHandle*, GraphHandle, const NodeHandle*, size_t, const HostNodeParams*))                           \
  X(graph_set_kernel_attribute, cuGraphKernelNodeSetAttribute, 11000,                                       \
    (NodeHandle, int, const LaunchAttributeValue*))                                                         \
  X(graph_add_edges, cuGraphAddDependencies, 12030,                                                         \
    (GraphHandle, const NodeHandle*, const NodeHandle*, const GraphEdge*, size_t))                          \
  X(node_get_type, cuGraphNodeGetType, 10000, (NodeHandle, int*))                                           \
  X(graph_instantiate, cuGraphInstantiateWithFlags, 11040, (ExecHandle*, GraphHandle, unsigned long long))  \
  X(exec_set_kernel, cuGraphExecKernelNodeSetParams, 12000,                                                 \
    (ExecHandle, NodeHandle, const KernelNodeParams*))                                                      \
  X(exec_launch, cuGraphLaunch, 10000, (ExecHandle, StreamHandle))                                          \
  X(exec_destroy, cuGraphExecDestroy, 10000, (ExecHandle))

// Optional too, and only for putting a library's calls in a graph.
#define CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(X)                                                        \
  X(begin_capture, cuStreamBeginCaptureToGraph, 12030,                                             \
    (StreamHandle, GraphHandle, const NodeHandle*, const GraphEdge*, size_t, int))                 \
  X(get_capture_info, cuStreamGetCaptureInfo, 12030,                                               \
    (StreamHandle, int*, uint64_t*, GraphHandle*, const NodeHandle**, const GraphEdge**, size_t*)) \
  X(set_capture_dependencies, cuStreamUpdateCaptureDependencies, 12030,                            \
    (StreamHandle, NodeHandle*, const GraphEdge*, size_t, unsigned))                               \
  X(end_capture, cuStreamEndCapture, 10000, (StreamHandle, GraphHandle*))                          \
  X(graph_add_empty, cuGraphAddEmptyNode, 10000, (NodeHandle*, GraphHandle, const NodeHandle*, size_t))

}  // namespace cupola::cuda
