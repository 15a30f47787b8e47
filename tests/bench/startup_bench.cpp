// Process start to first result, and the compile within it, with a warm disk cache.
#include <sstream>

#include "backend/cuda/device.h"
#include "base/subprocess.h"
#include "bench/measure.h"
#include "compile/compile.h"
#include "compile/options.h"

namespace cupola::bench {
namespace {

struct Run {
  double compile_seconds = 0;
  bool loaded_nvrtc = false;
  double seconds = 0;
};

Run run_once(const std::string& name, const ScratchFolder& folder) {
  const std::string program = folder_of(real_path("/proc/self/exe")) + '/' + name;
  const double started = now();
  const ProgramResult result = run_program({program}, folder.path(), {"CUPOLA_CACHE_DIR=" + folder.path()});
  expect(!result.failed, result.output);

  // The program reads the same clock when it has its result, so its exit is not counted.
  Run run;
  double finished = 0;
  std::istringstream(result.output) >> finished >> run.compile_seconds >> run.loaded_nvrtc;
  run.seconds = finished - started;
  return run;
}

void run() {
  // Holding the GPU open here spares both sides the cost of waking it.
  const auto device = cuda::open_device(0);
  const ScratchFolder folder;
  write_file(folder.path() + "/saxpy.cubin",
             compile(device->compiler(), job_from_source(kSaxpy, {}, device->info()).request).binary->image);
  const Run cold = run_once("first-result", folder);
  expect(cold.loaded_nvrtc, "a cold cache needs NVRTC");

  std::vector<double> our_compiles;
  std::vector<double> their_loads;
  const auto sample = [&](const std::string& name, std::vector<double>& compiles) {
    const Run warm = run_once(name, folder);
    expect(!warm.loaded_nvrtc, "a warm cache does not load NVRTC");
    compiles.push_back(warm.compile_seconds);
    return warm.seconds;
  };
  const Comparison start = compare(
      9, [&] { return sample("first-result", our_compiles); },
      [&] { return sample("first-result-bare", their_loads); });

  print_heading(device->info().name, "driver");
  print_time("process start to first result, warm cache", start);
  print_time("compile and load, warm cache (driver: load a cubin)",
             {median(our_compiles), median(their_loads)});
  print_time("compile and load, cold cache", {cold.compile_seconds, median(their_loads)});
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
