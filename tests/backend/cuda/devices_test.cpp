// Naming and describing GPUs, and using two of them.
#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

cupola_device_info info_of(const char* device) {
  return internal::get_info<cupola_device_info>(cupola_device_get_info, device);
}

using Devices = OnFakeDriver;

TEST_F(Devices, AreNamedByTheirOrdinals) {
  EXPECT_EQ(gpu_count(), 2);
  EXPECT_STREQ(Context("auto").device().id, "cuda:0");
  EXPECT_REFUSED(NO_DEVICE, "there is no device cuda:2; this machine has 2 GPUs", Context("cuda:2"));
  const ScopedVariable device("CUPOLA_DEVICE", "cuda:1");
  EXPECT_STREQ(Context("auto").device().id, "cuda:1");
}

TEST_F(Devices, HaveTheDriversPropertiesWithoutAContext) {
  cupola_device_info info{};
  EXPECT_THAT(calls_of([&] { info = info_of("cuda:1"); }), Not(Contains("cuDevicePrimaryCtxRetain")));
  EXPECT_STREQ(info.name, "Fake GPU 1");
  EXPECT_THAT(info.uuid, Each(0xa1));
  EXPECT_EQ(info.backend, CUPOLA_BACKEND_CUDA);
  EXPECT_EQ(10 * info.compute_major + info.compute_minor, 90);
  EXPECT_EQ(info.multiprocessor_count, fake::kMultiprocessors);
  EXPECT_EQ(info.total_memory, fake::kDeviceBytes);
  EXPECT_EQ(info.warp_size, 32);
  EXPECT_EQ(info.max_threads_per_block, 1024);
  EXPECT_THAT(info.max_block, ElementsAre(1024, 1024, 64));
  EXPECT_THAT(info.max_grid, ElementsAre(INT32_MAX, 65535, 65535));
  EXPECT_EQ(info.max_shared_bytes, 227 << 10);
  EXPECT_EQ(info.max_param_bytes, 32764);
  EXPECT_EQ(info.max_cluster_blocks, 8);
}

TEST(OlderDevice, RefusesWhatItLacksByName) {
  with_new_driver([] {
    fake::set_device_attribute(cuda::kDeviceComputeMajor, 6);
    fake::set_device_attribute(cuda::kDeviceHasClusters, 0);
    const Gpu gpu;
    EXPECT_EQ(gpu.context.device().max_param_bytes, 4096);
    EXPECT_REFUSED(UNSUPPORTED, "no cluster launches on cuda:0",
                   launch(gpu.module.kernel("idle"), {gpu.stream, 2, 1, 0, {2, 1, 1}}));
    fake::set_device_attribute(cuda::kDeviceHasPools, 0);
    EXPECT_REFUSED(UNSUPPORTED, "Fake GPU 1 has no stream-ordered memory pools", Context("cuda:1"));
  });
}

using TwoDevices = OnFakeDriver;

TEST_F(TwoDevices, CannotMeetInOneCall) {
  const Gpu first("cuda:0");
  const Gpu second("cuda:1");
  Buffer<int> near(first.stream, 1);
  Buffer<int> far(second.stream, 1);
  const Event event(second.context);
  const Graph graph = Graph::capture(second.stream, [&] { second.use(far); });
  const auto mix = [&] {
    const std::string rest = " is on cuda:1, but the stream is on cuda:0";
    EXPECT_REFUSED(INVALID_VALUE, "the buffer" + rest, first.use(far));
    EXPECT_REFUSED(INVALID_VALUE, "the buffer" + rest, copy(first.stream, near, far));
    EXPECT_REFUSED(INVALID_VALUE, "the buffer" + rest, download(first.stream, far));
    EXPECT_REFUSED(INVALID_VALUE, "the kernel" + rest, second.use(near, first.stream));
    EXPECT_REFUSED(INVALID_VALUE, "the event" + rest, first.stream.record(event));
    EXPECT_REFUSED(INVALID_VALUE, "the graph" + rest, graph.replay(first.stream));
  };
  EXPECT_THAT(calls_of(mix), IsEmpty());
}

TEST_F(TwoDevices, CopyToEachOtherInOrderWithoutPeerAccess) {
  const Gpu first("cuda:0");
  const Gpu second("cuda:1");
  const std::array busy = {hold(first.stream), hold(second.stream)};
  const Event ready(first.context);
  for (const Stream* stream : {&first.stream, &second.stream}) {
    Buffer<int> source = to_buffer(first.stream, std::vector{1, 2, 3});
    Buffer<int> destination(second.stream, 3);
    first.stream.record(ready);
    stream->wait(ready);
    check(cupola_copy_between_devices(stream->get(), &destination.slice().get(), &source.slice().get()));
    source = {};
    stream->synchronize();
    EXPECT_THAT(download(second.stream, destination), ElementsAre(1, 2, 3));
  }
}

TEST_F(TwoDevices, SharePoolAndPlainMemoryOneWayOncePeerAccessIsOn) {
  const Gpu first("cuda:0");
  const Gpu second("cuda:1");
  EXPECT_EQ(internal::get<int32_t>(cupola_context_can_access_peer, first.context.get(), second.context.get()),
            1);
  for (int time = 0; time < 2; ++time) {
    EXPECT_OK(cupola_context_enable_peer_access(first.context.get(), second.context.get()));
  }
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN}) {
    Buffer<int> far(second.stream, 2, kind);
    first.use(far);
    fill(first.stream, far, 6);
    first.stream.synchronize();
    EXPECT_THAT(download(second.stream, far), ElementsAre(6, 6));
  }
  Buffer<int> near(first.stream, 1);
  EXPECT_REFUSED(INVALID_VALUE, "the buffer is on cuda:0", second.use(near));

  const Gpu third("cuda:1");
  Buffer<int> unshared(third.stream, 1);
  EXPECT_REFUSED(INVALID_VALUE, "the buffer is on cuda:1", first.use(unshared));
  EXPECT_OK(cupola_context_enable_peer_access(first.context.get(), third.context.get()));
  EXPECT_OK(first.use(unshared));
}

}  // namespace
}  // namespace cupola::test
