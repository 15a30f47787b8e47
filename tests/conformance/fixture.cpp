#include "conformance/fixture.h"

#include <cstdlib>

namespace cupola::test {

void OnDevice::SetUp() {
  const char* device = std::getenv("CUPOLA_DEVICE");
  if (device != nullptr && std::string_view(device).starts_with("cuda")) {
    size_t gpus = 0;
    check(cupola_device_count(&gpus));
    if (gpus == 0) GTEST_SKIP() << "this machine has no GPU";
  }
  context = Context("auto");
  stream = Stream(context);
}

Kernel OnDevice::kernel_of(const std::string& source, const CompileOptions& options) const {
  const Module module = compile(source, options);
  const std::vector<std::string> names = module.kernel_names();
  EXPECT_EQ(names.size(), 1);
  return module.kernel(names.at(0));
}

}  // namespace cupola::test
