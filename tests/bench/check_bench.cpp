// What the checker costs on the host, against the same launch unchecked.
#include <cupola/cupola.hpp>
#include <fstream>

#include "bench/measure.h"

namespace cupola::bench {
namespace {

constexpr const char* kMatmul = R"(
__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][16], right[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
})";

constexpr const char* kReduce = R"(
__global__ void reduce(const float* x, float* sums) {
  __shared__ float partial[256];
  partial[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
})";

size_t status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kibibytes;
  }
  return kibibytes << 10;
}

// How far the process's memory rises above its present level.
size_t peak_bytes_of(const std::function<void()>& work) {
  std::ofstream("/proc/self/clear_refs") << "5";
  const size_t before = status_bytes("VmRSS:");
  work();
  return status_bytes("VmHWM:") - before;
}

struct Side {
  Side(const Context& context, const char* source, const char* name, size_t count)
      : stream(context), kernel(Module::compile(context, source).kernel(name)) {
    std::vector<float> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i % 7);
    for (int i = 0; i < 3; ++i) upload(stream, buffers.emplace_back(stream, count), values);
  }

  Stream stream;
  Kernel kernel;
  std::vector<Buffer<float>> buffers;
};

// The kernel leaves its result in the last buffer.
void measure(const char* source, const char* name, size_t count, size_t touched_floats,
             const std::function<void(Side&)>& start) {
  Side checked(Context::checking("host"), source, name, count);
  Side plain(Context("host"), source, name, count);
  const auto finish = [&](Side& side) {
    start(side);
    side.stream.synchronize();
  };
  const size_t peak = peak_bytes_of([&] { finish(checked); });
  finish(plain);
  const Comparison times = compare(
      5, [&] { return seconds_of([&] { finish(checked); }); },
      [&] { return seconds_of([&] { finish(plain); }); });
  expect(download(checked.stream, checked.buffers[2]) == download(plain.stream, plain.buffers[2]),
         "both sides agree");
  std::printf("%-8s %10zu elements %11.1f ms %11.1f ms  %5.1fx the time, %4.1fx the memory touched\n", name,
              count, times.ours * 1e3, times.peer * 1e3, times.ours / times.peer,
              static_cast<double>(peak) / static_cast<double>(touched_floats * sizeof(float)));
}

void run() {
  const cupola_device_info device = Context("host").device();
  std::printf("\n%s, %d threads\n%43s %14s\n", device.name, device.multiprocessor_count, "checked",
              "unchecked");
  for (const size_t n : {size_t{1} << 22, size_t{10} << 22}) {
    measure(kSaxpy, "saxpy", n, 2 * n, [&](Side& side) {
      launch(side.kernel, {side.stream, n / 256, 256}, 2.0F, side.buffers[0], side.buffers[2],
             static_cast<int>(n));
    });
  }
  for (const size_t n : {size_t{384}, size_t{832}}) {  // of which the second has ten times the work
    measure(kMatmul, "matmul", n * n, 3 * n * n, [&](Side& side) {
      launch(side.kernel, {side.stream, {n / 16, n / 16}, {16, 16}}, side.buffers[0], side.buffers[1],
             side.buffers[2], static_cast<int>(n));
    });
  }
  for (const size_t n : {size_t{1} << 20, size_t{10} << 20}) {
    measure(kReduce, "reduce", n, n + n / 256, [&](Side& side) {
      launch(side.kernel, {side.stream, n / 256, 256}, side.buffers[0], side.buffers[2]);
    });
  }
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
