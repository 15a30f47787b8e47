#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

// Tests never touch the user's kernel cache. A test that runs in a process of its own inherits this one's.
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  if (std::getenv("CUPOLA_TEST_SCRATCH") != nullptr) return RUN_ALL_TESTS();

  std::string scratch = std::filesystem::temp_directory_path() / "cupola-test-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) return EXIT_FAILURE;
  setenv("CUPOLA_TEST_SCRATCH", scratch.c_str(), 1);
  setenv("CUPOLA_CACHE_DIR", (scratch + "/cache").c_str(), 1);
  const int result = RUN_ALL_TESTS();
  std::filesystem::remove_all(scratch);
  return result;
}
