// Built-ins that need a GPU's hardware or its runtime. A kernel that can reach one is refused.
#pragma once

#include <cupola/vector_types.h>
#include <cupola/host/declare.cuh>

#define CUPOLA_NEEDS_GPU(Result, name) CUPOLA_REFUSE_RETURNING(Result, name, CUPOLA_FEATURE)

#define CUPOLA_FEATURE "textures"
typedef unsigned long long cudaTextureObject_t;
CUPOLA_NEEDS_GPU(int, tex1Dfetch)
CUPOLA_NEEDS_GPU(int, tex1D)
CUPOLA_NEEDS_GPU(int, tex1DLod)
CUPOLA_NEEDS_GPU(int, tex1DGrad)
CUPOLA_NEEDS_GPU(int, tex2D)
CUPOLA_NEEDS_GPU(int, tex2DLod)
CUPOLA_NEEDS_GPU(int, tex2DGrad)
CUPOLA_NEEDS_GPU(int, tex2Dgather)
CUPOLA_NEEDS_GPU(int, tex3D)
CUPOLA_NEEDS_GPU(int, tex3DLod)
CUPOLA_NEEDS_GPU(int, tex3DGrad)
CUPOLA_NEEDS_GPU(int, tex1DLayered)
CUPOLA_NEEDS_GPU(int, tex1DLayeredLod)
CUPOLA_NEEDS_GPU(int, tex1DLayeredGrad)
CUPOLA_NEEDS_GPU(int, tex2DLayered)
CUPOLA_NEEDS_GPU(int, tex2DLayeredLod)
CUPOLA_NEEDS_GPU(int, tex2DLayeredGrad)
CUPOLA_NEEDS_GPU(int, texCubemap)
CUPOLA_NEEDS_GPU(int, texCubemapLod)
CUPOLA_NEEDS_GPU(int, texCubemapGrad)
CUPOLA_NEEDS_GPU(int, texCubemapLayered)
CUPOLA_NEEDS_GPU(int, texCubemapLayeredLod)
CUPOLA_NEEDS_GPU(int, texCubemapLayeredGrad)
#undef CUPOLA_FEATURE

#define CUPOLA_FEATURE "surfaces"
typedef unsigned long long cudaSurfaceObject_t;
CUPOLA_NEEDS_GPU(int, surf1Dread)
CUPOLA_NEEDS_GPU(int, surf1Dwrite)
CUPOLA_NEEDS_GPU(int, surf2Dread)
CUPOLA_NEEDS_GPU(int, surf2Dwrite)
CUPOLA_NEEDS_GPU(int, surf3Dread)
CUPOLA_NEEDS_GPU(int, surf3Dwrite)
CUPOLA_NEEDS_GPU(int, surf1DLayeredread)
CUPOLA_NEEDS_GPU(int, surf1DLayeredwrite)
CUPOLA_NEEDS_GPU(int, surf2DLayeredread)
CUPOLA_NEEDS_GPU(int, surf2DLayeredwrite)
CUPOLA_NEEDS_GPU(int, surfCubemapread)
CUPOLA_NEEDS_GPU(int, surfCubemapwrite)
CUPOLA_NEEDS_GPU(int, surfCubemapLayeredread)
CUPOLA_NEEDS_GPU(int, surfCubemapLayeredwrite)
#undef CUPOLA_FEATURE

#define CUPOLA_FEATURE "thread block clusters"
CUPOLA_NEEDS_GPU(dim3, __clusterDim)
CUPOLA_NEEDS_GPU(dim3, __clusterRelativeBlockIdx)
CUPOLA_NEEDS_GPU(dim3, __clusterGridDimInClusters)
CUPOLA_NEEDS_GPU(dim3, __clusterIdx)
CUPOLA_NEEDS_GPU(int, __clusterRelativeBlockRank)
CUPOLA_NEEDS_GPU(int, __clusterSizeInBlocks)
CUPOLA_NEEDS_GPU(int, __clusterDimIsSpecified)
CUPOLA_NEEDS_GPU(int, __cluster_barrier_arrive)
CUPOLA_NEEDS_GPU(int, __cluster_barrier_arrive_relaxed)
CUPOLA_NEEDS_GPU(int, __cluster_barrier_wait)
CUPOLA_NEEDS_GPU(int, __cluster_query_shared_rank)
CUPOLA_NEEDS_GPU(void*, __cluster_map_shared_rank)
CUPOLA_NEEDS_GPU(int, __threadfence_cluster)
#undef CUPOLA_FEATURE

#define CUPOLA_FEATURE "dynamic parallelism and the device runtime"
typedef struct CUstream_st* cudaStream_t;

namespace cupola_host {

// What the translator puts in place of <<<...>>>, and of a kernel's cluster attributes.
inline void nested_launch(dim3, dim3, unsigned long = 0, cudaStream_t = nullptr) {
  CUPOLA_REFUSED(CUPOLA_FEATURE);
}
inline void clusters() { CUPOLA_REFUSED("thread block clusters"); }

}  // namespace cupola_host

// A whole file has the runtime API's own declarations, and refusals.cpp knows those by their names.
#ifndef CUPOLA_WHOLE_FILE
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
typedef struct CUevent_st* cudaEvent_t;
typedef int cudaError_t;
enum { cudaSuccess, cudaStreamNonBlocking };
CUPOLA_NEEDS_GPU(int, cudaDeviceSynchronize)
CUPOLA_NEEDS_GPU(int, cudaGetLastError)
CUPOLA_NEEDS_GPU(int, cudaPeekAtLastError)
CUPOLA_NEEDS_GPU(int, cudaGetDevice)
CUPOLA_NEEDS_GPU(int, cudaDeviceGetAttribute)
CUPOLA_NEEDS_GPU(int, cudaMalloc)
CUPOLA_NEEDS_GPU(int, cudaFree)
CUPOLA_NEEDS_GPU(int, cudaMemcpyAsync)
CUPOLA_NEEDS_GPU(int, cudaMemsetAsync)
CUPOLA_NEEDS_GPU(int, cudaStreamCreateWithFlags)
CUPOLA_NEEDS_GPU(int, cudaStreamDestroy)
CUPOLA_NEEDS_GPU(int, cudaStreamWaitEvent)
CUPOLA_NEEDS_GPU(int, cudaEventCreateWithFlags)
CUPOLA_NEEDS_GPU(int, cudaEventRecord)
CUPOLA_NEEDS_GPU(int, cudaEventDestroy)
CUPOLA_NEEDS_GPU(int, cudaGraphLaunch)
#endif
CUPOLA_NEEDS_GPU(int, cudaLaunchDevice)
CUPOLA_NEEDS_GPU(void*, cudaGetParameterBuffer)
CUPOLA_NEEDS_GPU(int, cudaGraphSetConditional)
#undef CUPOLA_FEATURE

#define CUPOLA_FEATURE "the address space of a kernel's parameters"
CUPOLA_NEEDS_GPU(int, __isGridConstant)
CUPOLA_NEEDS_GPU(unsigned long, __cvta_generic_to_grid_constant)
CUPOLA_NEEDS_GPU(void*, __cvta_grid_constant_to_generic)
#undef CUPOLA_FEATURE

#undef CUPOLA_NEEDS_GPU
