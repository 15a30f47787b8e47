#include <sys/mman.h>

#include <filesystem>

#include "limits/capped.h"

namespace cupola::test {
namespace {

using RuntimeLimits = Capped;

cupola_status pack(const Signature& signature, const std::vector<cupola_arg>& args) {
  std::vector<char> bytes(signature.info().size);
  return cupola_signature_pack(signature.get(), args.data(), args.size(), bytes.data(), bytes.size());
}

TEST_F(RuntimeLimits, TheCapOnMemoryHolds) {
  within_caps([] {
    EXPECT_EQ(mmap(nullptr, kMemoryCap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
              MAP_FAILED);
  });
}

TEST_F(RuntimeLimits, ThousandsOfShortLivedStreamsShareAFewThreads) {
  within_caps([&] {
    const auto count_threads = [] {
      return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
    };
    const ptrdiff_t before = count_threads();
    ptrdiff_t most = 0;
    const Kernel add =
        compile("__global__ void add(int* total) { atomicAdd(total, 1); __nanosleep(20000); }").kernel("add");
    Buffer<int> total(stream, 1);
    fill(stream, total, 0);
    stream.synchronize();
    for (int i = 0; i < 20'000; ++i) {
      launch(add, {Stream(context), 1, 1}, total);
      if (i % 100 == 0) most = std::max(most, count_threads());
    }
    check(cupola_context_trim(context.get(), 0));  // which waits for every stream
    EXPECT_THAT(download(stream, total), ElementsAre(20'000));
    EXPECT_LE(most, before + 40);
  });
}

TEST_F(RuntimeLimits, ABinaryPast1GiBIsRefusedUnread) {
  within_caps([&] {
    constexpr size_t kSize = 1024 * kMebibyte + 1;
    const void* unreadable = mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(unreadable, MAP_FAILED);
    EXPECT_REFUSED(LIMIT_EXCEEDED, "1073741824 bytes",
                   Module::load(context, {static_cast<const char*>(unreadable), kSize}));
  });
}

TEST_F(RuntimeLimits, ParametersMayTake32764Bytes) {
  within_caps([] {
    const Signature signature(repeated("u8,", 32763) + "u8");
    EXPECT_OK(pack(signature, std::vector(32764, cupola_arg_u8(1))));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "at most 32764", Signature(repeated("u8,", 32764) + "u8"));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "at most 32764",
                   Signature(repeated("opaque<16777215,1>,", 50'000) + "u8"));

    const Pack scalars;
    const std::vector<char> bytes(32760);
    EXPECT_OK(cupola_pack_push_bytes(scalars.get(), CUPOLA_U8, bytes.data(), bytes.size()));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "cannot take",
                   cupola_pack_push_bytes(scalars.get(), CUPOLA_U8, "12345", 5));
  });
}

TEST_F(RuntimeLimits, ADeclarationMayHave1MiBHoweverItNests) {
  within_caps([] {
    EXPECT_EQ(Signature("i8" + std::string(kMebibyte - 2, '*')).info().size, 8);
    EXPECT_EQ(Signature("i8*" + repeated(" const", kMebibyte / 8)).info().size, 8);
    for (const char bracket : {'<', '(', '['})
      EXPECT_REFUSED(NOT_FOUND, "not an element type", Signature(std::string(kMebibyte, bracket)));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "1048576 bytes", Signature("i8" + std::string(kMebibyte - 1, '*')));
  });
}

TEST_F(RuntimeLimits, ACallMayHave131056Arguments) {
  within_caps([] {
    std::vector args(131056, cupola_arg_group(0));
    args.back() = cupola_arg_i32(1);
    EXPECT_OK(pack(Signature("i32"), args));
    args.push_back(cupola_arg_group(0));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "131057 arguments", pack(Signature("i32"), args));
  });
}

TEST_F(RuntimeLimits, GroupsAndStructsMayNest32Deep) {
  within_caps([&] {
    const Kernel kernel = compile("struct S { int n; }; __global__ void k(S) {}").kernel("k");
    const cupola_launch_config config = {sizeof config, {1, 1, 1}, {1, 1, 1}};
    const auto launch_within = [&](cupola_arg wrapper, size_t depth) {
      std::vector args(depth - 1, wrapper);
      args.insert(args.end(), {cupola_arg_struct(1, 0), cupola_arg_i32(1)});
      return cupola_launch(stream.get(), kernel.get(), &config, args.data(), args.size());
    };
    for (const cupola_arg& wrapper : {cupola_arg_group(1), cupola_arg_struct(1, 0)}) {
      EXPECT_OK(launch_within(wrapper, 32));
      for (const size_t depth : {33, 100'000})
        EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 32", launch_within(wrapper, depth));
    }
  });
}

TEST_F(RuntimeLimits, AnOpaqueTypeIsUnder16MiBAndAlignedToAtMost256) {
  within_caps([] {
    cupola_type type = CUPOLA_TYPE_NONE;
    EXPECT_OK(cupola_type_opaque(16 * kMebibyte - 1, 1, &type));
    EXPECT_OK(cupola_type_opaque(256, 256, &type));
    EXPECT_REFUSED(INVALID_VALUE, "up to 16777215", cupola_type_opaque(16 * kMebibyte, 1, &type));
    EXPECT_REFUSED(INVALID_VALUE, "up to 256", cupola_type_opaque(512, 512, &type));
  });
}

TEST_F(RuntimeLimits, ThereMayBe2ToThe24LiveHandles) {
  within_caps([&] {
    // Each handle to a kernel's signature costs only its slot.
    const Kernel kernel = compile("__global__ void k() {}").kernel("k");
    Signature last = kernel.signature();
    size_t live = 4;  // with the context and the stream
    for (cupola_signature held = nullptr; cupola_kernel_get_signature(kernel.get(), &held) == CUPOLA_OK;)
      ++live;
    EXPECT_EQ(live, size_t{1} << 24);

    EXPECT_REFUSED(LIMIT_EXCEEDED, "all 16777216 handles", Buffer<int>(stream, 1));
    EXPECT_EQ(context.stats().bytes_in_use, 0);
    last = Signature();
    EXPECT_OK(Buffer<int>(stream, 1));
  });
}

TEST_F(RuntimeLimits, AGraphMayHave2ToThe20Steps) {
  within_caps([&] {
    Buffer<int> buffer(stream, 1);
    check(cupola_stream_begin_capture(stream.get()));
    for (int step = 0; step < 1 << 20; ++step) fill(stream, buffer, step);
    EXPECT_REFUSED(LIMIT_EXCEEDED, "at most 1048576 steps", fill(stream, buffer, -1));
    if (context.device().backend != CUPOLA_BACKEND_HOST) return;  // the driver would take gigabytes
    Graph(internal::get<cupola_graph>(cupola_stream_end_capture, stream.get())).replay(stream);
    EXPECT_THAT(download(stream, buffer), ElementsAre((1 << 20) - 1));
  });
}

}  // namespace
}  // namespace cupola::test
