// From a new process to a kernel's result. Prints when it had it, the seconds that the compile took, and 1 if
// it loaded NVRTC.
#include <cupola/cupola.hpp>
#include <fstream>
#include <sstream>

#include "bench/measure.h"

namespace cupola::bench {
namespace {

void run() {
  const Context context("cuda:0");
  const Stream stream(context);
  Kernel saxpy;
  const double seconds = seconds_of([&] { saxpy = Module::compile(context, kSaxpy).kernel("saxpy"); });

  auto values = to_buffer(stream, std::vector<float>(32, 1));
  launch(saxpy, {stream, 1, 32}, 2.0F, values, values, 32);
  expect(download(stream, values) == std::vector<float>(32, 3), "saxpy");

  const double finished = now();

  const std::string maps = (std::ostringstream() << std::ifstream("/proc/self/maps").rdbuf()).str();
  std::printf("%.9f %.9f %d\n", finished, seconds, maps.find("libnvrtc") != std::string::npos ? 1 : 0);
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
