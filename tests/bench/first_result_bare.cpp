// The same as first_result.cpp with the driver alone, from saxpy.cubin in the working folder.
#include <array>
#include <fstream>
#include <sstream>

#include "bench/bare_driver.h"
#include "bench/measure.h"

namespace cupola::bench {
namespace {

void run() {
  const BareDriver driver;
  ok(driver.context_push(driver.context));
  FunctionHandle saxpy = nullptr;
  const double seconds = seconds_of([&] {
    const std::string cubin = (std::ostringstream() << std::ifstream("saxpy.cubin").rdbuf()).str();
    ModuleHandle module = nullptr;
    ok(driver.module_load(&module, cubin.data(), 0, nullptr, nullptr));
    ok(driver.module_get_function(&saxpy, module, "saxpy"));
  });

  std::vector<float> values(32, 1);
  const size_t size = values.size() * sizeof(float);
  DevicePointer address = 0;
  float a = 2;
  int n = 32;
  std::array<void*, 4> args = {&a, &address, &address, &n};
  ok(driver.allocate(&address, size));
  ok(driver.copy_to_device(address, values.data(), size, driver.stream));
  ok(driver.launch(saxpy, 1, 1, 1, 32, 1, 1, 0, driver.stream, args.data(), nullptr));
  ok(driver.copy_to_host(values.data(), address, size, driver.stream));
  ok(driver.stream_synchronize(driver.stream));
  expect(values == std::vector<float>(32, 3), "saxpy");
  std::printf("%.9f %.9f 0\n", now(), seconds);
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
