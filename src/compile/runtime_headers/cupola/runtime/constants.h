// The runtime API's enumerations and flags, with CUDA's values.
#pragma once

#define CUPOLA_ENUM(name, ...) typedef enum name { __VA_ARGS__ } name;

typedef enum cudaError {
#define CUPOLA_RUNTIME_ERROR(name, code, text) name = code,
#include "errors.inc"
#undef CUPOLA_RUNTIME_ERROR
} cudaError_t;

typedef enum cudaDeviceAttr {
#define CUPOLA_DEVICE_ATTRIBUTE(name, code, member) name = code,
#include "attributes.inc"
#undef CUPOLA_DEVICE_ATTRIBUTE
} cudaDeviceAttr;

// Devices.
CUPOLA_ENUM(cudaComputeMode, cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited,
            cudaComputeModeExclusiveProcess)
CUPOLA_ENUM(cudaLimit, cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize,
            cudaLimitDevRuntimeSyncDepth, cudaLimitDevRuntimePendingLaunchCount,
            cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize)
CUPOLA_ENUM(cudaDeviceP2PAttr, cudaDevP2PAttrPerformanceRank = 1, cudaDevP2PAttrAccessSupported,
            cudaDevP2PAttrNativeAtomicSupported)
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

// Memory.
CUPOLA_ENUM(cudaMemcpyKind, cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
            cudaMemcpyDeviceToDevice, cudaMemcpyDefault)
CUPOLA_ENUM(cudaMemoryType, cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice,
            cudaMemoryTypeManaged)
CUPOLA_ENUM(cudaMemoryAdvise, cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly,
            cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation,
            cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy)
CUPOLA_ENUM(cudaMemLocationType, cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice,
            cudaMemLocationTypeHost)
CUPOLA_ENUM(cudaMemAllocationType, cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned)
CUPOLA_ENUM(cudaMemAllocationHandleType, cudaMemHandleTypeNone)
CUPOLA_ENUM(cudaMemPoolAttr, cudaMemPoolReuseFollowEventDependencies = 1, cudaMemPoolReuseAllowOpportunistic,
            cudaMemPoolReuseAllowInternalDependencies, cudaMemPoolAttrReleaseThreshold)
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4

// Streams and events.
CUPOLA_ENUM(cudaAccessProperty, cudaAccessPropertyNormal, cudaAccessPropertyStreaming,
            cudaAccessPropertyPersisting)
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventWaitDefault 0

// Kernels.
CUPOLA_ENUM(cudaFuncAttribute, cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
            cudaFuncAttributePreferredSharedMemoryCarveout)
CUPOLA_ENUM(cudaFuncCache, cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1,
            cudaFuncCachePreferEqual)
CUPOLA_ENUM(cudaSharedMemConfig, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte,
            cudaSharedMemBankSizeEightByte)
CUPOLA_ENUM(cudaSharedCarveout, cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1,
            cudaSharedmemCarveoutMaxShared = 100)
CUPOLA_ENUM(cudaLaunchAttributeID, cudaLaunchAttributeIgnore, cudaLaunchAttributeAccessPolicyWindow,
            cudaLaunchAttributeCooperative, cudaLaunchAttributeProgrammaticStreamSerialization = 6,
            cudaLaunchAttributePriority = 8)
#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaOccupancyDefault 0

// Graphs.
CUPOLA_ENUM(cudaStreamCaptureMode, cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
            cudaStreamCaptureModeRelaxed)
CUPOLA_ENUM(cudaStreamCaptureStatus, cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive,
            cudaStreamCaptureStatusInvalidated)
CUPOLA_ENUM(cudaGraphNodeType, cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset,
            cudaGraphNodeTypeHost, cudaGraphNodeTypeGraph, cudaGraphNodeTypeEmpty,
            cudaGraphNodeTypeMemAlloc = 10, cudaGraphNodeTypeMemFree)
CUPOLA_ENUM(cudaGraphExecUpdateResult, cudaGraphExecUpdateSuccess, cudaGraphExecUpdateError,
            cudaGraphExecUpdateErrorTopologyChanged, cudaGraphExecUpdateErrorNodeTypeChanged)
CUPOLA_ENUM(cudaGraphMemAttributeType, cudaGraphMemAttrUsedMemCurrent, cudaGraphMemAttrUsedMemHigh,
            cudaGraphMemAttrReservedMemCurrent, cudaGraphMemAttrReservedMemHigh)

#undef CUPOLA_ENUM
