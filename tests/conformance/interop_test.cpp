#include <bit>

#include "conformance/fixture.h"
#include "conformance/gate.h"

#ifdef CUPOLA_TEST_HAS_CUDART
#include <cuda_runtime_api.h>
#endif

namespace cupola::test {
namespace {

using Interop = OnDevice;

TEST_F(Interop, CallsBackOnceAWrappedAllocationIsNoLongerUsed) {
  const Kernel add = kernel_of(kAddSource);
  const auto owner = buffer_of<int>({1, 2, 3, 4});
  stream.synchronize();
  std::atomic<int> released = 0;
  const auto wrap = [&](uint64_t address) {
    cupola_buffer buffer = nullptr;
    check(cupola_buffer_wrap(context.get(), address, CUPOLA_I32, 2, count_call, &released, &buffer));
    return Buffer<int>(buffer);
  };
  EXPECT_REFUSED(INVALID_VALUE, "null pointer", wrap(0));
  EXPECT_REFUSED(INVALID_VALUE, "misaligned for i32", wrap(owner.slice().address() + 1));

  Gate gate(stream);
  launch(add, {stream, 1, 2}, wrap(owner.slice(2, 2).address()), 10);
  EXPECT_EQ(released, 0);
  gate.open();
  EXPECT_THAT(read(owner), ElementsAre(1, 2, 13, 14));
  EXPECT_EQ(released, 1);
  wrap(owner.slice().address());
  EXPECT_EQ(released, 2) << "at once, when no work uses it";
}

TEST_F(Interop, IsRefusedByNameOnTheHost) {
  SKIP_UNLESS_HOST();
  void* native = this;
  cupola_stream wrapped = nullptr;
  EXPECT_REFUSED(UNSUPPORTED, "the host back end cannot wrap a CUDA stream",
                 cupola_stream_wrap(context.get(), nullptr, nullptr, nullptr, &wrapped));
  EXPECT_REFUSED(UNSUPPORTED, "a stream has no native handle",
                 cupola_stream_get_native(stream.get(), &native));
  EXPECT_EQ(native, nullptr);
}

#ifdef CUPOLA_TEST_HAS_CUDART

class WithRuntimeApi : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    SKIP_UNLESS_GPU();
    add = kernel_of(kAddSource);
    ASSERT_EQ(cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking), cudaSuccess);
  }

  Stream wrap(cudaStream_t native, cupola_release_callback release = nullptr) const {
    cupola_stream wrapped = nullptr;
    check(cupola_stream_wrap(context.get(), native, release, native, &wrapped));
    return Stream(wrapped);
  }

  template <class Native, class Raw>
  static Native native_of(cupola_status (*get)(Raw, void**), Raw handle) {
    void* native = nullptr;
    check(get(handle, &native));
    return static_cast<Native>(native);
  }

  static void* pointer_to(const Buffer<int>& buffer) {
    return std::bit_cast<void*>(buffer.slice().address());
  }

  Kernel add;
  cudaStream_t theirs = nullptr;
};

TEST_F(WithRuntimeApi, UsesItsStreamAndItsMemory) {
  Stream shared = wrap(theirs, [](void* native) {
    EXPECT_EQ(cudaStreamDestroy(static_cast<cudaStream_t>(native)), cudaSuccess);
  });
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 16), cudaSuccess);
  static int frees = 0;
  const auto free_it = [](void* pointer) { frees += cudaFree(pointer) == cudaSuccess ? 1 : 0; };
  cupola_buffer handle = nullptr;
  const auto address = reinterpret_cast<uintptr_t>(memory);
  EXPECT_REFUSED(OUT_OF_RANGE, "pass the end of its allocation",
                 cupola_buffer_wrap(context.get(), address, CUPOLA_I32, 1 << 30, free_it, memory, &handle));
  EXPECT_REFUSED(INVALID_VALUE, "not memory that a GPU can reach",
                 cupola_buffer_wrap(context.get(), reinterpret_cast<uintptr_t>(&frees), CUPOLA_I32, 1,
                                    free_it, memory, &handle));
  check(cupola_buffer_wrap(context.get(), address, CUPOLA_I32, 4, free_it, memory, &handle));
  Buffer<int> values(handle);

  std::array result = {1, 2, 3, 4};
  EXPECT_EQ(cudaMemcpyAsync(memory, result.data(), 16, cudaMemcpyHostToDevice, theirs), cudaSuccess);
  launch(add, {shared, 1, 4}, values, 10);
  EXPECT_EQ(cudaMemcpyAsync(result.data(), memory, 16, cudaMemcpyDeviceToHost, theirs), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(theirs), cudaSuccess);
  EXPECT_THAT(result, ElementsAre(11, 12, 13, 14));
  shared = {};
  values = {};
  EXPECT_EQ(frees, 1);
}

TEST_F(WithRuntimeApi, LendsItsOwnHandles) {
  auto* native_stream = native_of<cudaStream_t>(cupola_stream_get_native, stream.get());
  Buffer<int> values(stream, 4);
  EXPECT_EQ(cudaMemsetAsync(pointer_to(values), 0, 16, native_stream), cudaSuccess);
  const Graph graph = Graph::capture(stream, [&] { launch(add, {stream, 1, 4}, values, 3); });
  EXPECT_EQ(cudaGraphLaunch(native_of<cudaGraphExec_t>(cupola_graph_get_native, graph.get()), native_stream),
            cudaSuccess);
  const Event done(context);
  EXPECT_EQ(cudaEventRecord(native_of<cudaEvent_t>(cupola_event_get_native, done.get()), native_stream),
            cudaSuccess);

  const Stream legacy = wrap(nullptr);
  legacy.wait(done);
  EXPECT_THAT(download(legacy, values), Each(3));
  int priority = 0;
  const Stream urgent(context, -1);
  EXPECT_EQ(cudaStreamGetPriority(native_of<cudaStream_t>(cupola_stream_get_native, urgent.get()), &priority),
            cudaSuccess);
  EXPECT_EQ(priority, -1);
  EXPECT_NE(native_of<void*>(cupola_context_get_native, context.get()), nullptr);
  EXPECT_NE(native_of<void*>(cupola_module_get_native, compile(kAddSource).get()), nullptr);
}

TEST_F(WithRuntimeApi, LaunchesIntoItsCaptureWithoutSpoilingIt) {
  const Stream shared = wrap(theirs);
  auto values = zeros<int>(4);
  Buffer<int> older(shared, 4);
  stream.synchronize();

  ASSERT_EQ(cudaStreamBeginCapture(theirs, cudaStreamCaptureModeGlobal), cudaSuccess);
  launch(add, {shared, 1, 4}, values, 2);
  older = {};
  EXPECT_REFUSED(INVALID_STATE, "owner", shared.synchronize());
  EXPECT_REFUSED(INVALID_STATE, "owner", Buffer<int>(shared, 4));
  EXPECT_THAT(read(buffer_of<int>({5})), ElementsAre(5)) << "other streams go on";
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(theirs, &graph), cudaSuccess);

  cudaGraphExec_t exec = nullptr;
  ASSERT_EQ(cudaGraphInstantiate(&exec, graph, 0), cudaSuccess);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(cudaGraphLaunch(exec, theirs), cudaSuccess);
  EXPECT_THAT(download(shared, values), Each(6));
}

#else

TEST(WithRuntimeApi, IsBuilt) { GTEST_SKIP() << "the build found no CUDA runtime library"; }

#endif

}  // namespace
}  // namespace cupola::test
