// Upload, compute and download overlap: each has a stream, and events hand a chunk from one to the next.
#include <chrono>
#include <cupola/cupola.hpp>
#include <numeric>

#include "check.h"

namespace {

constexpr size_t kCount = size_t{1} << 24;
constexpr size_t kThreads = 256;

constexpr const char* kSource = R"(
__global__ void scramble(unsigned* values, size_t count) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[i] * 2654435761u + 1;
})";

class Pipeline {
 public:
  explicit Pipeline(const cupola::Context& context)
      : uploads_(context),
        kernels_(context),
        downloads_(context),
        handover_(context, CUPOLA_EVENT_NO_TIMING),
        scramble_(cupola::Module::compile(context, kSource).kernel("scramble")),
        scratch_(uploads_, kCount) {}

  // Both slices are pinned, so no copy makes the host wait. Returns the milliseconds that it took.
  double run(cupola::Slice<const unsigned> input, cupola::Slice<unsigned> output, size_t chunk_length) {
    const auto start = std::chrono::steady_clock::now();
    const auto inputs = input.chunks(chunk_length);
    const auto outputs = output.chunks(chunk_length);
    const auto on_device = scratch_.chunks(chunk_length);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const cupola::Slice<unsigned> chunk = on_device[i];
      cupola::copy(uploads_, chunk, inputs[i]);
      hand_over(uploads_, kernels_);
      cupola::launch(scramble_, {kernels_, (chunk.size() + kThreads - 1) / kThreads, kThreads}, chunk,
                     chunk.size());
      hand_over(kernels_, downloads_);
      cupola::copy(downloads_, outputs[i], chunk);
    }
    downloads_.synchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  // A wait is for the event's record at that moment, so one event serves for all.
  void hand_over(const cupola::Stream& from, const cupola::Stream& to) const {
    from.record(handover_);
    to.wait(handover_);
  }

  cupola::Stream uploads_, kernels_, downloads_;
  cupola::Event handover_;
  cupola::Kernel scramble_;
  cupola::Buffer<unsigned> scratch_;
};

}  // namespace

int main() try {
  const cupola::Context context;
  const cupola::Stream stream(context);
  cupola::Buffer<unsigned> input(stream, kCount, CUPOLA_MEMORY_PINNED);
  cupola::Buffer<unsigned> output(stream, kCount, CUPOLA_MEMORY_PINNED);
  unsigned* const values = input.slice().data();
  const unsigned* const results = output.slice().data();

  Pipeline pipeline(context);
  std::fill_n(values, kCount, 0);
  pipeline.run(input, output, kCount);  // the first run pays for touching new memory
  const double whole = pipeline.run(input, output, kCount);
  std::iota(values, values + kCount, 0);
  const double chunked = pipeline.run(input, output, kCount / 16);

  size_t wrong = 0;
  for (size_t i = 0; i < kCount; ++i) wrong += results[i] != values[i] * 2654435761U + 1;
  const int exit_code = report("overlap", context.get(), wrong, kCount);
  printf("  in one piece: %.2f ms; in 16 chunks: %.2f ms\n", whole, chunked);
  return exit_code;
} catch (const cupola::Error& error) {
  fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
