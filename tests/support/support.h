// What every test may use. It knows nothing of the library's inside.
#pragma once

#include <cupola/cupola.h>
#include <gmock/gmock.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cupola::test {

using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::Not;

// A new, empty folder that is removed when the test program ends.
std::string new_folder();
// Creates the folders above it. Returns `path`.
std::string save(const std::string& path, std::string_view bytes);
std::string contents_of(const std::string& path);

// A file of the source tree's tests/, or of the build's. ./dev sets where those are.
std::string source_file(const std::string& relative);
std::string built_file(const std::string& relative);

// Sets an environment variable, or unsets it, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

// Runs `body` in a new process, for what cannot be undone: a fault, a first use, an exit. Its assertions
// count. The test's own code before this call runs in that process too.
void in_new_process(const std::function<void()>& body);

// How a call ended.
struct Outcome {
  cupola_status status;
  std::string message;
};
testing::AssertionResult is_outcome(const Outcome& outcome, cupola_status status,
                                    std::string_view message_part);

// `call` returns a status, or throws an error that has one.
template <class Error, class Call>
Outcome outcome_of(const Call& call) {
  try {
    if constexpr (std::is_same_v<decltype(call()), cupola_status>) {
      const cupola_status status = call();
      return {status, status == CUPOLA_OK ? "" : cupola_last_error()};
    } else {
      call();
      return {CUPOLA_OK, ""};
    }
  } catch (const Error& error) {
    return {error.status(), error.what()};
  }
}

}  // namespace cupola::test

// EXPECT_REFUSED(TYPE_MISMATCH, "part of the message", call)
#define EXPECT_REFUSED(status, message_part, ...)                                                          \
  EXPECT_TRUE(                                                                                             \
      ::cupola::test::is_outcome(::cupola::test::outcome_of<::cupola::Error>([&] { return __VA_ARGS__; }), \
                                 CUPOLA_ERROR_##status, message_part))

#define EXPECT_OK(...)                    \
  EXPECT_TRUE(::cupola::test::is_outcome( \
      ::cupola::test::outcome_of<::cupola::Error>([&] { return __VA_ARGS__; }), CUPOLA_OK, ""))
