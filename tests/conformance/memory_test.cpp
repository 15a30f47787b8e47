#include <numeric>
#include <span>
#include <thread>

#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

using Memory = OnDevice;
using Slices = OnDevice;
using Transfer = OnDevice;

constexpr size_t kMebibyte = size_t{1} << 20;

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

TEST_F(Memory, CreatesAlignedBuffersOfEachKind) {
  const Kernel add = kernel_of(kAddSource);
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN, CUPOLA_MEMORY_PINNED}) {
    Buffer<int> buffer(stream, 3, kind);
    cupola_buffer_info info = {.struct_size = sizeof info};
    check(cupola_buffer_get_info(buffer.get(), &info));
    EXPECT_EQ(std::tuple(info.count, info.size, info.type, info.memory), std::tuple(3, 12, CUPOLA_I32, kind));
    EXPECT_EQ(buffer.slice().address() % 256, 0);
    upload(stream, buffer, std::array{1, 2, 3});
    launch(add, {stream, 1, 3}, buffer, 10);
    EXPECT_THAT(read(buffer), ElementsAre(11, 12, 13));
    EXPECT_THAT(read(Buffer<int>(stream, 0, kind)), ElementsAre());
  }
}

TEST_F(Memory, RefusesABadRequestAndZeroesTheOutput) {
  auto* buffer = reinterpret_cast<cupola_buffer>(this);
  EXPECT_REFUSED(OUT_OF_RANGE, "elements of f32 overflows",
                 cupola_buffer_create(stream.get(), CUPOLA_F32, SIZE_MAX / 2, &buffer));
  EXPECT_EQ(buffer, nullptr);
  EXPECT_REFUSED(INVALID_VALUE, "99 is not an element type",
                 cupola_buffer_create(stream.get(), 99, 1, &buffer));
  EXPECT_REFUSED(INVALID_VALUE, "the output is a null pointer",
                 cupola_buffer_create(stream.get(), CUPOLA_F32, 1, nullptr));
  EXPECT_REFUSED(INVALID_VALUE, "not a kind of memory", Buffer<int>(stream, 1, CUPOLA_MEMORY_FOREIGN));
  EXPECT_REFUSED(INVALID_VALUE, "only pinned memory has a host pointer", zeros<int>(1).slice().data());
  EXPECT_EQ(context.stats().bytes_in_use, 0);
}

TEST_F(Memory, CountsWhatIsInUseAndTrimsWhatIsNot) {
  Buffer<char> pooled(stream, 3 * kMebibyte);
  Buffer<char> plain(stream, kMebibyte, CUPOLA_MEMORY_PLAIN);
  const Buffer<char> pinned(stream, kMebibyte, CUPOLA_MEMORY_PINNED);
  EXPECT_EQ(context.memory_stats().in_use, 4 * kMebibyte);
  pooled = {};
  plain = {};
  const cupola_memory_stats stats = context.memory_stats();
  EXPECT_EQ(stats.in_use, 0);
  EXPECT_EQ(stats.peak_in_use, 4 * kMebibyte);
  EXPECT_GE(stats.held, 3 * kMebibyte);
  EXPECT_GT(stats.device_free, 0);
  EXPECT_LE(stats.device_free, stats.device_total);
  context.trim();
  EXPECT_EQ(context.memory_stats().held, 0);
}

TEST_F(Memory, KeepsToALimitAndStaysUsable) {
  context.set_memory_limit(1000);
  Buffer<char> first(stream, 600);
  EXPECT_REFUSED(OUT_OF_MEMORY, "limit of 1000 bytes: asked for 500 bytes, with 600 in use, ",
                 Buffer<char>(stream, 500));
  EXPECT_REFUSED(OUT_OF_MEMORY, "limit of 1000 bytes", Buffer<char>(stream, 500, CUPOLA_MEMORY_PLAIN));
  first = {};
  EXPECT_OK(Buffer<char>(stream, 1000));
  context.set_memory_limit(0);
  EXPECT_OK(Buffer<char>(stream, 2000));
}

TEST_F(Memory, ReportsRunningOutAndStaysUsable) {
  const auto kept = buffer_of<int>({1, 2});
  const size_t total = context.memory_stats().device_total;
  for (const size_t size : {total, SIZE_MAX}) {
    const Outcome outcome = outcome_of<Error>([&] { return Buffer<char>(stream, size); });
    EXPECT_TRUE(is_outcome(outcome, CUPOLA_ERROR_OUT_OF_MEMORY,
                           "asked for " + std::to_string(size) + " bytes, with 8 in use"));
    EXPECT_THAT(outcome.message, testing::ContainsRegex("[0-9]+ held, and [0-9]+ free"));
  }
  EXPECT_THAT(read(kept), ElementsAre(1, 2));
  EXPECT_THAT(read(zeros<int>(2)), Each(0));
}

TEST_F(Memory, TakesBackAnotherPoolsMemoryWhenItRunsOut) {
  SKIP_UNLESS_GPU();
  const size_t most = context.memory_stats().device_free / 8 * 5;
  const Stream other{Context("auto")};
  Buffer<char>(other, most).slice();
  EXPECT_OK(Buffer<char>(stream, most, CUPOLA_MEMORY_PLAIN));
}

TEST_F(Memory, OfAReleasedContextGoesBackToTheDevice) {
  SKIP_UNLESS_GPU();
  const size_t before = context.memory_stats().device_free;
  for (const bool is_busy : {false, true}) {
    std::optional<Gate> gate;
    {
      const Stream other{Context("auto")};
      if (is_busy) gate.emplace(other);
      const Buffer<char> buffer(other, before / 4);
      EXPECT_LE(context.memory_stats().device_free, before / 4 * 3 + 256 * kMebibyte);
    }
    gate.reset();
    const auto is_back = [&] { return context.memory_stats().device_free + 256 * kMebibyte >= before; };
    // Nothing is left through which to wait for the released stream.
    for (int tries = 0; is_busy && tries < 1000 && !is_back(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      context.trim();
    }
    EXPECT_TRUE(is_back()) << is_busy;
  }
}

TEST_F(Memory, ReusesMemoryOnlyAfterEveryStreamHasPassedItsUse) {
  const Kernel add = kernel_of(kAddSource);
  const Stream slow(context);
  auto result = zeros<int>(1024);
  for (const bool by_address : {false, true}) {
    auto source = buffer_of(std::vector<int>(1024, 7));
    const uint64_t address = source.slice().address();
    stream.synchronize();
    Gate gate(slow);
    if (by_address) {
      check(cupola_buffer_access(slow.get(), source.get(), CUPOLA_ACCESS_WRITE));
      launch(add, {slow, 4, 256}, cupola_arg_address(address), 1);
    } else {
      copy(slow, result, source);
    }
    source = {};

    Buffer<int> next(stream, 1024);
    EXPECT_NE(next.slice().address(), address);
    fill(stream, next, -1);
    gate.open();
    EXPECT_THAT(download(slow, result), Each(7));
  }
}

TEST_F(Memory, MakesAFirstUseOnAnotherStreamWaitForTheAllocation) {
  const Stream other(context);
  Buffer<int> earlier(stream, 1024);
  Gate gate(stream);
  fill(stream, earlier, -1);
  earlier = {};

  // This is the same memory, which the fill has yet to write.
  Buffer<int> later(stream, 1024);
  fill(other, later, 5);
  EXPECT_FALSE(other.query());
  gate.open();
  stream.synchronize();
  EXPECT_THAT(download(other, later), Each(5));
}

TEST_F(Memory, DoesNotMakeAnotherStreamWaitForWorkAfterTheAllocation) {
  const Stream other(context);
  Buffer<int> values(stream, 4);
  const Gate gate(stream);
  fill(other, values, 5);
  const Event done(context);
  other.record(done);
  done.synchronize();
  EXPECT_FALSE(stream.query());
}

TEST_F(Memory, GivesBackWhatManyBusyStreamsHeldOnceTheyPass) {
  constexpr int kStreams = 40;
  const Event opened(context);
  std::vector<Stream> streams;
  for (int i = 0; i < kStreams; ++i) streams.emplace_back(context);
  const Buffer<int> lender = zeros<int>(1);
  stream.synchronize();
  std::atomic<int> released = 0;

  Gate gate(stream);
  stream.record(opened);
  for (const Stream& each : streams) {
    cupola_buffer handle = nullptr;
    check(cupola_buffer_wrap(context.get(), lender.slice().address(), CUPOLA_I32, 1, count_call, &released,
                             &handle));
    const Buffer<int> lent(handle);
    each.wait(opened);
    check(cupola_buffer_access(each.get(), handle, CUPOLA_ACCESS_READ));
  }
  EXPECT_EQ(released, 0);
  gate.open();
  for (const Stream& each : streams) each.synchronize();
  EXPECT_EQ(released, kStreams);
}

TEST_F(Memory, PinsTheUsersMemoryUntilItsWorkIsDone) {
  std::vector<int> host = counting<int>(4096);
  std::atomic<int> released = 0;
  cupola_buffer handle = nullptr;
  check(cupola_buffer_register(context.get(), host.data(), CUPOLA_I32, host.size(), count_call, &released,
                               &handle));
  Buffer<int> registered(handle);
  EXPECT_EQ(registered.slice().data(), host.data());
  Buffer<int> device(stream, host.size());

  Gate gate(stream);
  copy(stream, device, registered);
  registered = {};
  EXPECT_EQ(released, 0);
  gate.open();
  EXPECT_EQ(read(device), host);
  EXPECT_EQ(released, 1);
}

TEST_F(Slices, SplitNarrowAndReinterpret) {
  auto buffer = buffer_of<uint16_t>({0, 1, 2, 3, 4, 5});
  const auto [head, tail] = buffer.slice().split(2);
  EXPECT_THAT(read(head), ElementsAre(0, 1));
  EXPECT_THAT(read(tail.subslice(1, 2)), ElementsAre(3, 4));
  EXPECT_THAT(read(tail.reinterpret<uint32_t>()), ElementsAre(0x00030002, 0x00050004));
  EXPECT_EQ(tail.address() - head.address(), 4);
  EXPECT_TRUE(buffer.slice(6, 0).empty());

  EXPECT_REFUSED(OUT_OF_RANGE, "a slice of 2 elements at offset 5 does not fit in 6", buffer.slice(5, 2));
  EXPECT_REFUSED(OUT_OF_RANGE, "does not fit", buffer.slice(2, SIZE_MAX));
  EXPECT_REFUSED(OUT_OF_RANGE, "cannot split a slice of 2 elements at 3", head.split(3));
  EXPECT_REFUSED(INVALID_VALUE, "misaligned for u32", buffer.slice(1, 2).reinterpret<uint32_t>());
  EXPECT_REFUSED(INVALID_VALUE, "6 bytes is not a whole number of elements of u32",
                 buffer.slice(0, 3).reinterpret<uint32_t>());
}

TEST_F(Slices, StayReadOnly) {
  auto buffer = zeros<int>(4);
  cupola_slice slice = buffer.slice().get();
  check(cupola_slice_read_only(&slice, &slice));
  check(cupola_slice_subslice(&slice, 1, 2, &slice));
  check(cupola_slice_reinterpret(&slice, CUPOLA_F32, &slice));
  const std::array<float, 2> data{};
  const cupola_arg one = cupola_arg_int(1);
  const cupola_slice source = buffer.slice(0, 2).reinterpret<float>().get();
  EXPECT_REFUSED(TYPE_MISMATCH, "read-only", cupola_upload(stream.get(), &slice, data.data(), sizeof data));
  EXPECT_REFUSED(TYPE_MISMATCH, "read-only", cupola_fill(stream.get(), &slice, &one));
  EXPECT_REFUSED(TYPE_MISMATCH, "read-only", cupola_copy(stream.get(), &slice, &source));
}

TEST_F(Slices, CountPackedValuesAndNeverSplitAPair) {
  auto buffer = buffer_of<e2m1x2>({{0x10}, {0x32}, {0x54}});
  EXPECT_EQ(buffer.size(), 6);
  EXPECT_THAT(read(buffer.slice(2, 4).reinterpret<uint8_t>()), ElementsAre(0x32, 0x54));
  EXPECT_REFUSED(INVALID_VALUE, "inside a packed pair", buffer.slice(0, 3));
  EXPECT_REFUSED(INVALID_VALUE, "inside a packed pair", buffer.slice(1, 2));
  EXPECT_REFUSED(INVALID_VALUE, "inside a packed pair", buffer.chunks(3));
  EXPECT_REFUSED(INVALID_VALUE, "inside a packed pair", Buffer<e2m1x2>(stream, 5));
}

TEST_F(Transfer, RoundTripsAtEverySizeAndOffset) {
  const auto words = counting<uint32_t>(10 * kMebibyte);
  const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
  Buffer<uint8_t> buffer(stream, 40 * kMebibyte);
  for (const size_t size :
       {size_t{0}, size_t{1}, size_t{65537}, 4 * kMebibyte, 5 * kMebibyte + 1, 39 * kMebibyte + 12345}) {
    std::vector<uint8_t> source(bytes + size % 7, bytes + size % 7 + size);
    const std::vector<uint8_t> expected = source;
    upload(stream, buffer.slice(3, size), source);
    source.assign(size, 0xff);
    EXPECT_TRUE(read(buffer.slice(3, size)) == expected) << size;
  }
}

TEST_F(Transfer, LetsPinnedMemoryBeReusedOnceAnUploadReturns) {
  Buffer<int> pinned(stream, kMebibyte, CUPOLA_MEMORY_PINNED);
  const std::span host(pinned.slice().data(), pinned.size());
  Buffer<int> device(stream, host.size());
  std::ranges::fill(host, 1);
  for (int i = 0; i < 200; ++i) fill(stream, device, 0);
  upload(stream, device, host);
  std::ranges::fill(host, 2);
  EXPECT_TRUE(read(device) == std::vector<int>(host.size(), 1));
}

TEST_F(Transfer, CopiesPinnedMemoryWithoutWaiting) {
  Buffer<int> in(stream, 4, CUPOLA_MEMORY_PINNED);
  Buffer<int> out(stream, 4, CUPOLA_MEMORY_PINNED);
  Buffer<int> device(stream, 4);
  std::fill_n(in.slice().data(), 4, 9);
  std::fill_n(out.slice().data(), 4, 0);
  Gate gate(stream);
  copy(stream, device, in);
  copy(stream, out, device);
  EXPECT_EQ(out.slice().data()[3], 0);
  gate.open();
  stream.synchronize();
  EXPECT_EQ(out.slice().data()[3], 9);
}

TEST_F(Transfer, RefusesWhatDoesNotMatch) {
  auto buffer = buffer_of<int>({1, 2, 3, 4});
  const cupola_slice ints = buffer.slice(0, 2).get();
  const cupola_slice floats = buffer.slice(2, 2).reinterpret<float>().get();
  const cupola_arg real = cupola_arg_real(1);
  const cupola_arg wide = cupola_arg_i64(1);
  std::array<int, 3> three{};
  EXPECT_REFUSED(INVALID_VALUE, "upload: the host memory has 12 bytes, but the slice has 16 (4 i32)",
                 upload(stream, buffer, three));
  EXPECT_REFUSED(INVALID_VALUE, "download: the host memory has 12 bytes", download(stream, three, buffer));
  EXPECT_REFUSED(INVALID_VALUE, "source is a null pointer", cupola_upload(stream.get(), &ints, nullptr, 8));
  EXPECT_REFUSED(INVALID_VALUE, "source is a null pointer",
                 cupola_download(stream.get(), three.data(), 8, nullptr));
  EXPECT_REFUSED(TYPE_MISMATCH, "the source has 2 f32, but the destination has 2 i32",
                 cupola_copy(stream.get(), &ints, &floats));
  EXPECT_REFUSED(TYPE_MISMATCH, "the source has 1 i32", copy(stream, buffer.slice(0, 2), buffer.slice(3, 1)));
  EXPECT_REFUSED(INVALID_VALUE, "overlap", copy(stream, buffer.slice(0, 2), buffer.slice(1, 2)));
  EXPECT_REFUSED(TYPE_MISMATCH, "the real 1 cannot become i32", cupola_fill(stream.get(), &ints, &real));
  EXPECT_REFUSED(TYPE_MISMATCH, "the value is a scalar of i64, but the elements are i32",
                 cupola_fill(stream.get(), &ints, &wide));
  copy(stream, buffer.slice(0, 2), buffer.slice(2, 2));
  EXPECT_THAT(read(buffer), ElementsAre(3, 4, 3, 4));
}

TEST_F(Transfer, FillsJustTheSliceForElementsOfAnySize) {
  for (const size_t size : {1, 2, 3, 4, 6, 8, 12, 32, 1000}) {
    for (const size_t count : {0, 1, 2, 37}) {
      std::vector<uint8_t> element = counting<uint8_t>(size);
      std::vector<uint8_t> expected((count + 2) * size, 0xee);
      auto buffer = buffer_of(expected);
      for (size_t i = 1; i <= count; ++i) std::ranges::copy(element, &expected[i * size]);

      cupola_type type = CUPOLA_TYPE_NONE;
      cupola_slice slice = buffer.slice(size, count * size).get();
      const cupola_arg value = cupola_arg_bytes(element.data(), size);
      check(cupola_type_opaque(size, 1, &type));
      check(cupola_slice_reinterpret(&slice, type, &slice));
      check(cupola_fill(stream.get(), &slice, &value));
      EXPECT_EQ(read(buffer), expected) << count << " of " << size;
    }
  }
}

TEST_F(Transfer, FillsEveryTypeFromAConstant) {
  const cupola_arg one = cupola_arg_int(1);
  for (cupola_type type = CUPOLA_E2M1; type <= CUPOLA_E2M1X2; ++type) {
    auto bytes = zeros<uint8_t>(48);
    cupola_slice slice = bytes.slice().get();
    check(cupola_slice_reinterpret(&slice, type, &slice));
    check(cupola_fill(stream.get(), &slice, &one));
    std::vector<double> values(slice.count);
    check(cupola_convert(CUPOLA_F64, values.data(), type, read(bytes).data(), values.size()));
    EXPECT_THAT(values, Each(1.0)) << type_info(type).name;
  }
}

TEST_F(Transfer, RefusesObjectsOfTwoDevices) {
  SKIP_UNLESS_GPU();
  const Context host("host");
  const Stream host_stream(host);
  auto on_host = to_buffer(host_stream, std::vector{1});
  auto here = zeros<int>(1);
  const Kernel add = kernel_of(kAddSource);
  EXPECT_REFUSED(INVALID_VALUE, "argument 1: the buffer is on host, but the stream is on cuda:0",
                 launch(add, {stream, 1, 1}, on_host, 1));
  EXPECT_REFUSED(INVALID_VALUE, "the kernel is on cuda:0, but the stream is on host",
                 launch(add, {host_stream, 1, 1}, on_host, 1));
  EXPECT_REFUSED(INVALID_VALUE, "the buffer is on host", copy(stream, here, on_host));
  EXPECT_REFUSED(INVALID_VALUE, "the event is on host", stream.wait(Event(host)));
  EXPECT_REFUSED(UNSUPPORTED, "both must be GPUs",
                 cupola_copy_between_devices(stream.get(), &here.slice().get(), &on_host.slice().get()));
}

}  // namespace
}  // namespace cupola::test
