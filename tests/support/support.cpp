#include "support/support.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

namespace cupola::test {
namespace {

std::string required_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) throw std::runtime_error(std::string(name) + " is not set; run the tests with ./dev");
  return value;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
  value ? setenv(name, value->c_str(), 1) : unsetenv(name);
}

// GoogleTest prints nothing in a child process, so the failures go where the parent shows them.
[[noreturn]] void run_and_exit(const std::function<void()>& body) {
  body();
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i) << '\n';
  std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

std::string new_folder() {
  std::string path = required_variable("CUPOLA_TEST_SCRATCH") + "/XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot create " + path);
  return path;
}

std::string save(const std::string& path, std::string_view bytes) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::string contents_of(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

std::string source_file(const std::string& relative) {
  return required_variable("CUPOLA_TEST_SOURCES") + '/' + relative;
}
std::string built_file(const std::string& relative) {
  return required_variable("CUPOLA_TEST_BUILD") + '/' + relative;
}

ScopedVariable::ScopedVariable(const char* name, const std::optional<std::string>& value) : name_(name) {
  if (const char* previous = std::getenv(name)) previous_ = previous;
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, previous_); }

void in_new_process(const std::function<void()>& body) {
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

testing::AssertionResult is_outcome(const Outcome& outcome, cupola_status status,
                                    std::string_view message_part) {
  if (outcome.status == status && outcome.message.find(message_part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << cupola_status_name(outcome.status) << ": "
                                     << outcome.message << "\nexpected " << cupola_status_name(status)
                                     << ": ..." << message_part << "...";
}

}  // namespace cupola::test
