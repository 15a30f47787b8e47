// What belongs to no object: versions, statuses, the last error, the log, and the names of devices.
#include <cupola/cupola.hpp>
#include <thread>

#include "support/support.h"

namespace cupola::test {
namespace {

void fail_with(const char* name) {
  cupola_type type = 0;
  cupola_type_parse(name, &type);
}

TEST(Library, HasTheVersionOfItsHeadersAndItsBuild) {
  EXPECT_STREQ(cupola_version(), CUPOLA_TEST_VERSION);
  EXPECT_EQ(cupola_abi_version(), 1);
}

TEST(Library, NamesEachStatusAsItsHeaderDoes) {
  std::istringstream header(contents_of(source_file("../include/cupola/status.h")));
  cupola_status count = 0;
  for (std::string line; std::getline(header, line);) {
    std::istringstream words(line);
    std::string name;
    char equals = 0;
    cupola_status status = 0;
    if (!(words >> name >> equals >> status) || equals != '=') continue;
    EXPECT_EQ(cupola_status_name(status), name);
    ++count;
  }
  EXPECT_STREQ(cupola_status_name(count), "unknown status");
  EXPECT_STREQ(cupola_status_name(-1), "unknown status");
}

TEST(LastError, StaysUntilTheSameThreadsNextFailure) {
  fail_with("first");
  const char* message = cupola_last_error();
  EXPECT_OK(type_info(CUPOLA_F32));
  std::thread([] {
    EXPECT_STREQ(cupola_last_error(), "");
    fail_with("second");
    EXPECT_THAT(cupola_last_error(), HasSubstr("second"));
  }).join();
  EXPECT_THAT(message, HasSubstr("first"));
}

TEST(Log, PrintsNothingUnlessTheEnvironmentAsks) {
  const auto refuse_a_call = [] {
    fail_with("wrong");
    std::exit(0);
  };
  const ScopedVariable unset("CUPOLA_LOG", std::nullopt);
  EXPECT_EXIT(refuse_a_call(), testing::ExitedWithCode(0), testing::IsEmpty());
  const ScopedVariable debug("CUPOLA_LOG", "debug");
  EXPECT_EXIT(refuse_a_call(), testing::ExitedWithCode(0), HasSubstr("\"wrong\" is not an element type"));
}

TEST(Log, ReachesACallbackAtTheChosenLevel) {
  in_new_process([] {
    std::vector<std::string> messages;
    const auto keep = [](cupola_log_level level, const char* message, void* user) {
      EXPECT_EQ(level, CUPOLA_LOG_DEBUG);
      static_cast<std::vector<std::string>*>(user)->emplace_back(message);
      fail_with("nested");
    };
    check(cupola_log_set_callback(keep, &messages));
    check(cupola_log_set_level(CUPOLA_LOG_INFO));
    fail_with("quiet");
    check(cupola_log_set_level(CUPOLA_LOG_DEBUG));
    fail_with("loud");
    EXPECT_THAT(messages, ElementsAre(HasSubstr("loud")));
    EXPECT_THAT(cupola_last_error(), HasSubstr("loud"));
    EXPECT_REFUSED(INVALID_VALUE, "9 is not a log level", cupola_log_set_level(9));
  });
}

TEST(Devices, AreNamedByTheCallerOrByTheEnvironment) {
  const ScopedVariable host("CUPOLA_DEVICE", "host");
  const cupola_device_info info = Context("auto").device();
  EXPECT_STREQ(info.id, "host");
  EXPECT_EQ(std::tuple(info.backend, info.warp_size, info.max_threads_per_block),
            std::tuple(CUPOLA_BACKEND_HOST, 32, 1024));
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:0x"}) {
    EXPECT_REFUSED(NO_DEVICE, R"(the names are "auto", "host" and "cuda:N")", Context(name));
  }
  const ScopedVariable wrong("CUPOLA_DEVICE", "tpu");
  EXPECT_REFUSED(NO_DEVICE, "CUPOLA_DEVICE=\"tpu\" names no device", Context("auto"));
}

TEST(Results, FillJustTheStructThatTheProgramHas) {
  struct {
    cupola_type_info known;
    uint64_t newer;
  } info{};
  std::memset(&info, 0xee, sizeof info);
  info.known.struct_size = offsetof(cupola_type_info, size);
  check(cupola_type_get_info(CUPOLA_F64, &info.known));
  EXPECT_EQ(std::tuple(info.known.packing, info.known.size), std::tuple(1, 0xeeeeeeeeeeeeeeee));
  info.known.struct_size = sizeof info;
  check(cupola_type_get_info(CUPOLA_F64, &info.known));
  EXPECT_EQ(std::tuple(info.known.size, info.newer), std::tuple(8, 0));
  info.known.struct_size = 0;
  EXPECT_REFUSED(INVALID_VALUE, "struct_size", cupola_type_get_info(CUPOLA_F64, &info.known));
}

}  // namespace
}  // namespace cupola::test
