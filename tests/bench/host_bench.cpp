// Saxpy on the host back end, against the same loop in threaded C++.
#include <barrier>
#include <cupola/cupola.hpp>
#include <thread>

#include "bench/measure.h"

namespace cupola::bench {
namespace {

constexpr int kCount = 1 << 24;

// With the vector instructions that a kernel is compiled for.
#ifdef __x86_64__
[[gnu::target_clones("arch=x86-64-v3", "default")]]
#endif
void saxpy(float a, const float* x, float* y, size_t count) {
  for (size_t i = 0; i < count; ++i) y[i] = a * x[i] + y[i];
}

void run() {
  const Context context("host");
  const Stream stream(context);
  const Kernel kernel = Module::compile(context, kSaxpy).kernel("saxpy");
  const auto threads = static_cast<size_t>(context.device().multiprocessor_count);
  print_heading(context.device().name + (", " + std::to_string(threads) + " threads"), "C++");

  // Both sides get their memory from Cupola, so that both have the same page size.
  std::vector<float> values(kCount);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 1000);
  std::vector<Buffer<float>> buffers;
  for (int i = 0; i < 4; ++i)
    upload(stream, buffers.emplace_back(stream, values.size(), CUPOLA_MEMORY_PINNED), values);
  const float* x = buffers[2].slice().data();
  float* y = buffers[3].slice().data();

  // The peer's threads are started once, as Cupola's are.
  std::barrier meet(static_cast<ptrdiff_t>(threads));
  const auto do_share = [&](size_t index) {
    const size_t first = kCount * index / threads;
    saxpy(2, x + first, y + first, kCount * (index + 1) / threads - first);
    meet.arrive_and_wait();
  };
  bool finished = false;
  std::vector<std::jthread> team;
  for (size_t index = 1; index < threads; ++index) {
    team.emplace_back([&, index] {
      for (meet.arrive_and_wait(); !finished; meet.arrive_and_wait()) do_share(index);
    });
  }

  const auto ours = [&] {
    launch(kernel, {stream, kCount / 256, 256}, 2.0F, buffers[0], buffers[1], kCount);
    stream.synchronize();
  };
  const auto theirs = [&] {
    meet.arrive_and_wait();
    do_share(0);
  };
  const Comparison times = compare(100, [&] { return seconds_of(ours); }, [&] { return seconds_of(theirs); });
  finished = true;
  meet.arrive_and_wait();

  expect(y[1] > 1 && std::equal(y, y + kCount, buffers[1].slice().data()), "both sides agree");
  print_speed("saxpy over 2^24 elements", 3 * sizeof(float) * kCount, times);
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
