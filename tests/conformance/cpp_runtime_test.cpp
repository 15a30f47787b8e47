// The C++ forms of the calls that the other tests make in C.
#include <atomic>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

using CppRuntime = OnDevice;

TEST_F(CppRuntime, DescribesDevicesAndTypes) {
  EXPECT_EQ(version(), testing::PrintToString(CUPOLA_VERSION_MAJOR) + "." +
                           testing::PrintToString(CUPOLA_VERSION_MINOR) + "." +
                           testing::PrintToString(CUPOLA_VERSION_PATCH));
  EXPECT_STREQ(device_info().id, context.device().id);
  EXPECT_EQ(device_info("host").backend, CUPOLA_BACKEND_HOST);
  EXPECT_THROW(device_info("cuda:" + std::to_string(device_count())), Error);
  EXPECT_TRUE(type_uses(CUPOLA_E4M3, "host") & CUPOLA_USE_CONVERSION);
  EXPECT_FALSE(type_uses(CUPOLA_E4M3, "host", true) & CUPOLA_USE_CONVERSION);
  EXPECT_EQ(type_promote(type_parse("int8"), type_parse("u8")), CUPOLA_I16);
  EXPECT_EQ(dependency_info(CUPOLA_DEPENDENCY_HOST_COMPILER).path[0], '/');
}

TEST_F(CppRuntime, MeasuresAndClearsTheCache) {
  const ScopedVariable folder("CUPOLA_CACHE_DIR", new_folder());
  const ScopedVariable size("CUPOLA_CACHE_SIZE", "1M");
  compile("__global__ void cached_by_cpp() {}");
  EXPECT_EQ(cache_info().entry_count, 1);
  clear_cache();
  EXPECT_EQ(cache_info().entry_count, 0);
}

TEST_F(CppRuntime, SendsTheLogToACallback) {
  in_new_process([] {
    std::string heard;
    set_log_callback([](cupola_log_level, const char* message,
                        void* user) { *static_cast<std::string*>(user) += message; },
                     &heard);
    set_log_level(CUPOLA_LOG_DEBUG);
    EXPECT_THROW(type_parse("no such type"), Error);
    set_log_level(CUPOLA_LOG_OFF);
    EXPECT_THAT(heard, HasSubstr("no such type"));
  });
}

TEST_F(CppRuntime, CallsABorrowedCallbackAtEachReplay) {
  std::atomic<int> calls = 0;
  const auto count = [&] { ++calls; };
  stream.add_callback(count);
  const Graph graph = Graph::capture(stream, [&] { stream.add_callback(count); });
  graph.replay(stream);
  graph.replay(stream);
  stream.synchronize();
  EXPECT_EQ(calls, 3);
}

TEST_F(CppRuntime, BorrowsMemory) {
  Buffer<int> owner = buffer_of<int>({1, 2, 3});
  stream.synchronize();
  const Buffer<int> tail = Buffer<int>::wrap(context, owner.slice(1, 2).address(), 2);
  EXPECT_EQ(tail.info().memory, CUPOLA_MEMORY_FOREIGN);
  EXPECT_OK(owner.access(stream, CUPOLA_ACCESS_READ));

  static std::array<int, 2> host;
  Buffer<int> pinned = Buffer<int>::register_memory(context, host.data(), host.size());
  copy_between_devices(stream, pinned, tail);
  stream.synchronize();
  EXPECT_THAT(host, ElementsAre(2, 3));
}

TEST_F(CppRuntime, LendsAndBorrowsTheDriversHandlesOnlyOnAGpu) {
  if (on_gpu()) {
    EXPECT_EQ(Stream::wrap(context, stream.native()).native(), stream.native());
    EXPECT_NE(context.native(), nullptr);
  } else {
    EXPECT_REFUSED(UNSUPPORTED, "", stream.native());
    EXPECT_REFUSED(UNSUPPORTED, "", Stream::wrap(context, nullptr));
  }
}

TEST_F(CppRuntime, TurnsFusionOff) {
  context.set_fusion(false);
  EXPECT_FALSE(context.fusion());
  context.set_fusion(true);
  EXPECT_TRUE(context.fusion());
}

TEST_F(CppRuntime, CompilesForAnArchitectureWithNoGpu) {
  if (outcome_of<Error>([] { dependency_info(CUPOLA_DEPENDENCY_NVRTC); }).status != CUPOLA_OK)
    GTEST_SKIP() << "there is no NVRTC";
  const std::string source = "template <class T> __global__ void put(T* x) { int unused; *x = 7; }";
  const CompileOptions options = {.instantiations = {"put<int>"}};
  const Binary binary = Binary::compile("sm_90", source, options);
  ASSERT_EQ(binary.kernel_count(), 1);
  EXPECT_STREQ(binary.kernel_info(0).name, "put<int>");
  EXPECT_EQ(binary.kernel_signature(0).text(), "put<int>(int*)");
  EXPECT_EQ(binary.image().substr(1, 3), "ELF");
  EXPECT_THAT(binary.log(), HasSubstr("unused"));
  EXPECT_THAT(Binary::compile_file("sm_90", save(new_folder() + "/mine.cu", source), options).log(),
              HasSubstr("mine.cu"));
}

}  // namespace
}  // namespace cupola::test
