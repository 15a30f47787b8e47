// Holds Cupola's own declarations of the driver and NVRTC to the toolkit's headers.
#include "backend/cuda/cublas_api.h"
#include "backend/cuda/cufft_api.h"
#include "backend/cuda/cusolver_api.h"
#include "backend/cuda/driver_api.h"
#include "backend/cuda/linker.h"
#include "backend/cuda/nccl_api.h"
#include "backend/cuda/nvrtc.h"
#include "base/file.h"
#include "support/support.h"

#ifdef CUPOLA_TEST_HAS_TOOLKIT
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>
#if __has_include(<cublasLt.h>)
#include <cublasLt.h>
#endif
#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#endif
#if __has_include(<cufftXt.h>)
#include <cufftXt.h>
#endif
#if __has_include(<nccl.h>)
#include <nccl.h>
#endif
#if __has_include(<nvJitLink.h>)
#include <nvJitLink.h>
#endif
#endif

namespace cupola::cuda {
namespace {

// Older headers lack some of the constants.
#if defined(CUDA_VERSION) && CUDA_VERSION >= 13000

template <class T>
constexpr bool kIsInteger = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Complete = requires { sizeof(T); };

template <class Ours, class Theirs>
constexpr bool kSameCall = false;

// Whether the two are passed alike, and what they point to is laid out alike.
template <class Ours, class Theirs>
constexpr bool same_layout() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return std::is_same_v<Ours, void*> ||
           same_layout<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else if constexpr (std::is_function_v<Ours> || std::is_function_v<Theirs>) {
    return kSameCall<Ours, Theirs>;
  } else if constexpr (Complete<Ours> && Complete<Theirs>) {
    return sizeof(Ours) == sizeof(Theirs) && kIsInteger<Ours> == kIsInteger<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs> &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  } else {
    return Complete<Ours> == Complete<Theirs> && std::is_void_v<Ours> == std::is_void_v<Theirs>;
  }
}

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
  requires(sizeof...(Ours) == sizeof...(Theirs))
constexpr bool kSameCall<OurResult(Ours...), TheirResult(Theirs...)> =
    // NOLINTNEXTLINE(misc-redundant-expression): two parameters may have one type
    same_layout<OurResult, TheirResult>() && (same_layout<Ours, Theirs>() && ...);

static_assert(!kSameCall<int(int), int(int, int)> && !kSameCall<int(int), int(size_t)> &&
              !kSameCall<int(int), int(float)> && !kSameCall<int(size_t), int(void*)> &&
              !kSameCall<int(unsigned*), int(size_t*)> && !kSameCall<int(StreamHandle), int(CUstream*)>);

struct Comparison {
  const char* name;
  size_t ours;
  size_t theirs;
};

void expect_equal(std::initializer_list<Comparison> comparisons) {
  for (const auto& [name, ours, theirs] : comparisons) EXPECT_EQ(ours, theirs) << name;
}

#define COMPARE(ours, theirs) {#theirs, static_cast<size_t>(ours), static_cast<size_t>(theirs)}

TEST(Declarations, GiveEachConstantTheToolkitsValue) {
#define CONSTANT(name, toolkit_name, value) COMPARE(name, toolkit_name),
  expect_equal({CUPOLA_CUDA_CONSTANTS(CONSTANT) CUPOLA_NVRTC_CONSTANTS(CONSTANT)});
}

TEST(Declarations, MayCountOnFromTheFirstAxis) {
  expect_equal({COMPARE(kDeviceMaxBlockX + 1, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                COMPARE(kDeviceMaxBlockX + 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
                COMPARE(kDeviceMaxGridX + 1, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                COMPARE(kDeviceMaxGridX + 2, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z),
                COMPARE(kFunctionClusterX + 1, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                COMPARE(kFunctionClusterX + 2, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)});
}

TEST(Declarations, MayCountOnFromTheSmallestSize) {
  expect_equal({COMPARE(kTensorSwizzle32 + 1, CU_TENSOR_MAP_SWIZZLE_64B),
                COMPARE(kTensorSwizzle32 + 2, CU_TENSOR_MAP_SWIZZLE_128B),
                COMPARE(kTensorPromote64 + 1, CU_TENSOR_MAP_L2_PROMOTION_L2_128B),
                COMPARE(kTensorPromote64 + 2, CU_TENSOR_MAP_L2_PROMOTION_L2_256B)});
}

#define WHOLE COMPARE(sizeof(Ours), sizeof(Theirs))
#define MEMBER(ours, theirs)                               \
  COMPARE(offsetof(Ours, ours), offsetof(Theirs, theirs)), \
      COMPARE(sizeof(decltype(Ours{}.ours)), sizeof(decltype(Theirs{}.theirs)))
#define AXES(ours, theirs) MEMBER(ours[0], theirs##X), MEMBER(ours[1], theirs##Y), MEMBER(ours[2], theirs##Z)
#define COPY_SIDE(ours, theirs)                                                           \
  MEMBER(ours.x, theirs##XInBytes), MEMBER(ours.y, theirs##Y), MEMBER(ours.z, theirs##Z), \
      MEMBER(ours.level, theirs##LOD), MEMBER(ours.memory_type, theirs##MemoryType),      \
      MEMBER(ours.host, theirs##Host), MEMBER(ours.device, theirs##Device),               \
      MEMBER(ours.array, theirs##Array), MEMBER(ours.pitch, theirs##Pitch),               \
      MEMBER(ours.height, theirs##Height)
#define EXPECT_LAYOUT(our_struct, their_struct, ...) \
  {                                                  \
    SCOPED_TRACE(#our_struct);                       \
    using Ours = our_struct;                         \
    using Theirs = their_struct;                     \
    expect_equal({WHOLE, __VA_ARGS__});              \
  }

TEST(Declarations, LayEachStructOutAsTheToolkitDoes) {
  EXPECT_LAYOUT(MemoryLocation, CUmemLocation, MEMBER(type, type), MEMBER(id, id));
  EXPECT_LAYOUT(PoolProperties, CUmemPoolProps, MEMBER(allocation_type, allocType),
                MEMBER(handle_types, handleTypes), MEMBER(location, location));
  EXPECT_LAYOUT(AccessDescription, CUmemAccessDesc, MEMBER(location, location), MEMBER(flags, flags));
  EXPECT_LAYOUT(LaunchAttributeValue, CUlaunchAttributeValue, MEMBER(words[0], cooperative),
                MEMBER(words[0], clusterDim.x), MEMBER(words[1], clusterDim.y),
                MEMBER(words[2], clusterDim.z), MEMBER(words[0], priority),
                MEMBER(words[0], sharedMemCarveout),
                MEMBER(words[0], programmaticStreamSerializationAllowed));
  EXPECT_LAYOUT(L2Window, CUaccessPolicyWindow, MEMBER(start, base_ptr), MEMBER(size, num_bytes),
                MEMBER(hit_ratio, hitRatio), MEMBER(on_hit, hitProp), MEMBER(on_miss, missProp));
  EXPECT_LAYOUT(EncodedTensorMap, CUtensorMap, MEMBER(words, opaque));
  EXPECT_LAYOUT(LaunchAttribute, CUlaunchAttribute, MEMBER(id, id), MEMBER(value, value));
  EXPECT_LAYOUT(LaunchConfig, CUlaunchConfig, AXES(grid, gridDim), AXES(block, blockDim),
                MEMBER(shared_bytes, sharedMemBytes), MEMBER(stream, hStream), MEMBER(attributes, attrs),
                MEMBER(attribute_count, numAttrs));
  EXPECT_LAYOUT(KernelNodeParams, CUDA_KERNEL_NODE_PARAMS_v2, MEMBER(function, func), AXES(grid, gridDim),
                AXES(block, blockDim), MEMBER(shared_bytes, sharedMemBytes), MEMBER(params, kernelParams),
                MEMBER(extra, extra), MEMBER(kernel, kern), MEMBER(context, ctx));
  EXPECT_LAYOUT(CopyNodeParams, CUDA_MEMCPY3D_v2, COPY_SIDE(source, src), COPY_SIDE(destination, dst),
                MEMBER(width, WidthInBytes), MEMBER(height, Height), MEMBER(depth, Depth));
  EXPECT_LAYOUT(FillNodeParams, CUDA_MEMSET_NODE_PARAMS_v1, MEMBER(destination, dst), MEMBER(pitch, pitch),
                MEMBER(value, value), MEMBER(element_size, elementSize), MEMBER(width, width),
                MEMBER(height, height));
  EXPECT_LAYOUT(GraphEdge, CUgraphEdgeData, MEMBER(from_port, from_port), MEMBER(to_port, to_port),
                MEMBER(type, type));
  EXPECT_LAYOUT(HostNodeParams, CUDA_HOST_NODE_PARAMS_v1, MEMBER(function, fn), MEMBER(argument, userData));
}

TEST(Declarations, GiveEachEntryPointTheToolkitsParameters) {
#define DRIVER_CALL(member, symbol, version, params) \
  {#symbol, same_layout<Result(*) params, PFN_##symbol##_v##version>(), true},
#define NVRTC_CALL(member, symbol, params) {#symbol, same_layout<int(*) params, decltype(&symbol)>(), true},
  expect_equal({CUPOLA_CUDA_ENTRY_POINTS(DRIVER_CALL) CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(DRIVER_CALL)});
  expect_equal({CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(DRIVER_CALL)});
  expect_equal({CUPOLA_NVRTC_ENTRY_POINTS(NVRTC_CALL)});
}

#if __has_include(<cublasLt.h>)
TEST(Declarations, MatchCublasLt) {
  expect_equal({CUPOLA_CUBLAS_CONSTANTS(CONSTANT)});
  expect_equal({CUPOLA_CUBLAS_ENTRY_POINTS(NVRTC_CALL)});
  EXPECT_LAYOUT(CublasHeuristic, cublasLtMatmulHeuristicResult_t, MEMBER(algorithm, algo),
                MEMBER(workspace_size, workspaceSize), MEMBER(status, state));
}
#else
TEST(Declarations, MatchCublasLt) { GTEST_SKIP() << "the tests were built without cuBLASLt's header"; }
#endif

#if __has_include(<cusolverDn.h>)
TEST(Declarations, MatchCusolver) {
  expect_equal({CUPOLA_CUSOLVER_CONSTANTS(CONSTANT)});
  expect_equal({CUPOLA_CUSOLVER_ENTRY_POINTS(NVRTC_CALL)});
#define TYPED_CALL(member, prefix, real_name, complex_name, params) \
  NVRTC_CALL(member, prefix##S##real_name, params) NVRTC_CALL(member, prefix##Z##complex_name, params)
  expect_equal({CUPOLA_CUSOLVER_TYPED_ENTRY_POINTS(TYPED_CALL)});
}
#else
TEST(Declarations, MatchCusolver) { GTEST_SKIP() << "the tests were built without cuSOLVER's header"; }
#endif

#if __has_include(<cufftXt.h>)
TEST(Declarations, MatchCufft) {
  expect_equal({CUPOLA_CUFFT_CONSTANTS(CONSTANT)});
  expect_equal({CUPOLA_CUFFT_ENTRY_POINTS(NVRTC_CALL)});
}
#else
TEST(Declarations, MatchCufft) { GTEST_SKIP() << "the tests were built without cuFFT's header"; }
#endif

#if __has_include(<nccl.h>)
TEST(Declarations, MatchNccl) {
  expect_equal({CUPOLA_NCCL_CONSTANTS(CONSTANT)});
  expect_equal({CUPOLA_NCCL_ENTRY_POINTS(NVRTC_CALL)});
}
#else
TEST(Declarations, MatchNccl) { GTEST_SKIP() << "the tests were built without NCCL's header"; }
#endif

#if __has_include(<nvJitLink.h>)
TEST(Declarations, MatchNvJitLink) {
  expect_equal({CUPOLA_LINKER_CONSTANTS(CONSTANT)});
  expect_equal({CUPOLA_LINKER_ENTRY_POINTS(NVRTC_CALL)});
}
#else
TEST(Declarations, MatchNvJitLink) { GTEST_SKIP() << "the tests were built without nvJitLink's header"; }
#endif

// The driver gives out the newest form that the version asked for has.
TEST(Declarations, NameTheFormOfEachEntryPointThatTheDriverGivesOut) {
  const std::string path = CUPOLA_TEST_TOOLKIT_INCLUDE "/cudaTypedefs.h";
  if (!is_file(path)) GTEST_SKIP() << "the toolkit that built the tests is not on this machine";
  const std::string header = test::contents_of(path);
  const auto newest_form = [&](const std::string& symbol) {
    const std::string prefix = "*PFN_" + symbol + "_v";
    size_t newest = 0;
    for (size_t at = header.find(prefix); at != std::string::npos; at = header.find(prefix, at + 1)) {
      char* end = nullptr;
      const size_t version = std::strtoul(&header[at + prefix.size()], &end, 10);
      const bool is_per_thread_form = *end == '_';
      if (!is_per_thread_form && version <= kApiVersion) newest = std::max(newest, version);
    }
    return newest;
  };
#define FORM(member, symbol, version, params) {#symbol, version, newest_form(#symbol)},
  expect_equal({CUPOLA_CUDA_ENTRY_POINTS(FORM) CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(FORM)});
  expect_equal({CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(FORM)});
}

#else

TEST(Declarations, AreTheToolkits) { GTEST_SKIP() << "the tests were built without CUDA 13's headers"; }

#endif

}  // namespace
}  // namespace cupola::cuda
