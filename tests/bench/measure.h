// Cupola and its peer take turns, so that both meet the same clocks and the same neighbours.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cupola::bench {

// One clock for all processes.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class Work>
double seconds_of(const Work& work) {
  const double start = now();
  work();
  return now() - start;
}

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

// Each returns the seconds that one sample took.
using Sample = std::function<double()>;

struct Comparison {
  double ours;
  double peer;
};

inline Comparison compare(int rounds, const Sample& ours, const Sample& peer) {
  std::vector<double> our_times;
  std::vector<double> peer_times;
  for (int round = -std::max(rounds / 10, 1); round < rounds; ++round) {
    const bool we_start = round % 2 == 0;
    const double first = we_start ? ours() : peer();
    const double second = we_start ? peer() : ours();
    if (round < 0) continue;  // warming up
    our_times.push_back(we_start ? first : second);
    peer_times.push_back(we_start ? second : first);
  }
  return {median(our_times), median(peer_times)};
}

inline void print_heading(const std::string& hardware, const char* peer) {
  std::printf("\n%s\n%-52s %14s %14s  %s\n", hardware.c_str(), "", "Cupola", peer, "ratio");
}

inline void print_time(const std::string& what, Comparison seconds) {
  std::printf("%-52s %11.3f us %11.3f us  %.3fx the time\n", what.c_str(), seconds.ours * 1e6,
              seconds.peer * 1e6, seconds.ours / seconds.peer);
}

inline void print_speed(const std::string& what, size_t bytes, Comparison seconds) {
  const double gigabytes = static_cast<double>(bytes) / 1e9;
  std::printf("%-52s %9.1f GB/s %9.1f GB/s  %.3fx the speed\n", what.c_str(), gigabytes / seconds.ours,
              gigabytes / seconds.peer, seconds.peer / seconds.ours);
}

inline void expect(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("wrong result: " + what);
}

inline int run_main(void (*benchmarks)()) {
  try {
    benchmarks();
    return 0;
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return 1;
  }
}

inline constexpr const char* kSaxpy = R"(
extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
})";

}  // namespace cupola::bench
