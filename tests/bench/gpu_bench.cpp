// Launches, allocations, transfers and graphs, against the bare driver.
#include <array>
#include <cupola/cupola.hpp>
#include <numeric>
#include <span>

#include "bench/bare_driver.h"
#include "bench/measure.h"

namespace cupola::bench {
namespace {

class Bench {
 public:
  Bench() { print_heading(context_.device().name, "driver"); }

  void launches() {
    constexpr int kBatch = 200;  // well short of filling the driver's queue, so only the calls are timed
    Saxpy ours = make_saxpy();
    Saxpy theirs = make_saxpy();
    const Sample peer = driver_calls(kBatch, [&] { launch_bare(theirs); });

    const cupola_launch_config config = {
        .struct_size = sizeof config, .grid = {1, 1, 1}, .block = {kLength, 1, 1}};
    const cupola_slice x = ours.x.slice().get();
    const cupola_slice y = ours.y.slice().get();
    const auto launch_from_c = [&](const Kernel& kernel) {
      const std::array args = {cupola_arg_f32(1), cupola_arg_slice(x), cupola_arg_slice(y),
                               cupola_arg_i32(kLength)};
      check(cupola_launch(stream_.get(), kernel.get(), &config, args.data(), args.size()));
    };
    const auto from_c = [&] { launch_from_c(kernel_); };
    print_time("checked launch, four arguments", compare(1000, our_calls(kBatch, from_c), peer));
    print_time("checked launch, through cupola.hpp",
               compare(1000, our_calls(kBatch, [&] { launch_ours(ours); }), peer));
    // As in a program that also uses the CUDA runtime.
    const Sample bound = [&] {
      double seconds = 0;
      bare_.with_context([&] { seconds = our_calls(kBatch, from_c)(); });
      return seconds;
    };
    print_time("checked launch, on a thread with a current context", compare(1000, bound, peer));
    const std::string program = std::string("#include <vector>\n") + kSaxpy + R"(
      int main() { saxpy<<<1, 1>>>(1, nullptr, nullptr, std::vector<int>(1)[0]); })";
    const Kernel of_program = Module::compile(context_, program).kernel("saxpy");
    print_time("checked launch, of a kernel from a file with host code",
               compare(1000, our_calls(kBatch, [&] { launch_from_c(of_program); }), peer));
    expect_same(ours, theirs);
  }

  // The manual's example, on one tile.
  void tensor_maps() {
    constexpr int kBatch = 200;
    constexpr unsigned kTile = 32;
    if (context_.device().compute_major < 9) return;
    const Kernel transpose =
        Module::compile_file(context_, "docs/examples/tensor_map.cu").kernel("transpose");
    std::vector<float> values(size_t{kTile} * kTile);
    std::iota(values.begin(), values.end(), 1);
    Buffer<float> from(stream_, values.size());
    Buffer<float> ours(stream_, values.size());
    Buffer<float> theirs(stream_, values.size());
    upload(stream_, from, values);
    stream_.synchronize();
    const auto map_of = [](Buffer<float>& tile) {
      return TensorMap::from_slice(tile, {kTile, kTile}, {}, {kTile, kTile});
    };
    const TensorMap source = map_of(from);
    const TensorMap target = map_of(ours);

    std::vector<uint8_t> maps = transpose.signature().pack(map_of(theirs), source);
    std::array<void*, 2> params = {&maps.at(transpose.signature().param(0).offset),
                                   &maps.at(transpose.signature().param(1).offset)};
    LaunchAttribute dependent{kLaunchDependent, {{1}}};
    const cuda::LaunchConfig bare_config{{1, 1, 1}, {kTile, kTile, 1}, 0, bare_.stream, &dependent, 1};
    auto* const function = static_cast<FunctionHandle>(transpose.native());
    const cupola::LaunchConfig config{
        .stream = stream_, .grid = 1, .block = {kTile, kTile}, .dependent = true};
    print_time("checked dependent launch, two tensor maps",
               compare(1000, our_calls(kBatch, [&] { cupola::launch(transpose, config, target, source); }),
                       driver_calls(kBatch, [&] {
                         ok(bare_.launch_with_attributes(&bare_config, function, params.data(), nullptr));
                       })));
    const std::vector<float> turned = download(stream_, ours);
    expect(turned == download(stream_, theirs) && turned[1] == values[kTile], "the tile is transposed");
  }

  void graphs() {
    constexpr int kLaunches = 100;
    Saxpy ours = make_saxpy();
    Saxpy theirs = make_saxpy();
    const Graph graph = Graph::capture(stream_, [&] {
      for (int i = 0; i < kLaunches; ++i) launch_ours(ours);
    });
    ExecHandle exec = nullptr;
    bare_.with_context([&] {
      GraphHandle captured = nullptr;
      ok(bare_.graph_create(&captured, 0));
      ok(bare_.begin_capture(bare_.stream, captured, nullptr, nullptr, 0, kCaptureModeRelaxed));
      for (int i = 0; i < kLaunches; ++i) launch_bare(theirs);
      ok(bare_.end_capture(bare_.stream, &captured));
      ok(bare_.graph_instantiate(&exec, captured, 0));
    });
    print_time("replay 100 launches, to completion",
               compare(1000, our_work([&] { graph.replay(stream_); }),
                       driver_work([&] { ok(bare_.exec_launch(exec, bare_.stream)); })));
    expect_same(ours, theirs);
  }

  void allocations() {
    PoolHandle pool = nullptr;
    bare_.with_context([&] {
      const PoolProperties properties{.allocation_type = kAllocationPinned, .location = {kLocationDevice, 0}};
      uint64_t threshold = UINT64_MAX;
      ok(bare_.pool_create(&pool, &properties));
      ok(bare_.pool_set_attribute(pool, kPoolReleaseThreshold, &threshold));
    });
    const auto measure = [&](const std::string& what, size_t smallest, size_t sizes) {
      size_t our_turn = 0;
      size_t their_turn = 0;
      const auto ours = [&] {
        cupola_buffer buffer = nullptr;
        check(
            cupola_buffer_create(stream_.get(), CUPOLA_U8, smallest + 4096 * (our_turn++ % sizes), &buffer));
        check(cupola_buffer_release(buffer));
      };
      const auto theirs = [&] {
        DevicePointer address = 0;
        ok(bare_.pool_allocate(&address, smallest + 4096 * (their_turn++ % sizes), pool, bare_.stream));
        ok(bare_.free_async(address, bare_.stream));
      };
      print_time("create and release " + what,
                 compare(200, our_calls(1000, ours), driver_calls(1000, theirs)));
      expect(context_.memory_stats().in_use == 0, "every buffer is released");
    };
    measure("1 MiB", size_t{1} << 20, 1);
    measure("256 MiB", size_t{256} << 20, 1);
    measure("a new size each time", size_t{1} << 20, 1000);
    const Stream second(context_);
    measure("1 MiB, with a second stream", size_t{1} << 20, 1);
    measure("a new size, with a second stream", size_t{1} << 20, 1000);
  }

  void pageable_transfers(const std::string& name, size_t size, int rounds) {
    std::vector<uint32_t> source(size / sizeof(uint32_t));
    std::iota(source.begin(), source.end(), 1);
    std::vector<uint32_t> our_copy(source.size());
    std::vector<uint32_t> their_copy(source.size());
    Buffer<uint32_t> ours(stream_, source.size());
    const Buffer<uint32_t> theirs(stream_, source.size());
    const DevicePointer address = theirs.slice().address();
    stream_.synchronize();

    const Comparison up =
        compare(rounds, our_work([&] { upload(stream_, ours, source); }),
                driver_work([&] { ok(bare_.copy_to_device(address, source.data(), size, bare_.stream)); }));
    const Comparison down = compare(
        rounds, [&] { return seconds_of([&] { download(stream_, our_copy, ours); }); },
        driver_work([&] { ok(bare_.copy_to_host(their_copy.data(), address, size, bare_.stream)); }));
    expect(our_copy == source && their_copy == source, "the data comes back");
    for (const auto& [direction, times] : {std::pair("upload", up), std::pair("download", down)}) {
      const std::string what = "pageable " + std::string(direction) + " of " + name;
      size < size_t{1} << 20 ? print_time(what, times) : print_speed(what, size, times);
    }
  }

  void copies() {
    constexpr size_t kCount = size_t{64} << 20;
    Buffer<uint32_t> source(stream_, kCount, CUPOLA_MEMORY_PINNED);
    Buffer<uint32_t> first(stream_, kCount);
    Buffer<uint32_t> second(stream_, kCount);
    Buffer<uint32_t> result(stream_, kCount, CUPOLA_MEMORY_PINNED);
    uint32_t* const values = source.slice().data();
    std::iota(values, values + kCount, 1);

    const auto measure = [&](const std::string& what, size_t passes, Buffer<uint32_t>& to,
                             const Buffer<uint32_t>& from) {
      constexpr size_t kSize = kCount * sizeof(uint32_t);
      const std::array addresses = {to.slice().address(), from.slice().address()};
      const Sample ours = our_work([&] { copy(stream_, to, from); });
      const Sample peer =
          driver_work([&] { ok(bare_.copy(addresses[0], addresses[1], kSize, bare_.stream)); });
      ours();
      expect(std::ranges::equal(download(stream_, to), std::span(values, kCount)), what);
      print_speed(what, passes * kSize, compare(50, ours, peer));
    };
    measure("pinned upload of 256 MiB", 1, first, source);
    measure("device copy of 256 MiB, read plus write", 2, second, first);
    measure("pinned download of 256 MiB", 1, result, second);
  }

 private:
  static constexpr int kLength = 32;

  struct Saxpy {
    Buffer<float> x;
    Buffer<float> y;
    DevicePointer x_address = x.slice().address();
    DevicePointer y_address = y.slice().address();
  };

  Saxpy make_saxpy() const {
    const std::vector<float> ones(kLength, 1);
    Saxpy operands{to_buffer(stream_, ones), to_buffer(stream_, ones)};
    stream_.synchronize();
    return operands;
  }

  void launch_ours(Saxpy& operands) const {
    launch(kernel_, {stream_, 1, kLength}, 1.0F, operands.x, operands.y, kLength);
  }

  void launch_bare(Saxpy& operands) const {
    float a = 1;
    int n = kLength;
    std::array<void*, 4> args = {&a, &operands.x_address, &operands.y_address, &n};
    ok(bare_.launch(function_, 1, 1, 1, kLength, 1, 1, 0, bare_.stream, args.data(), nullptr));
  }

  // Each launch adds one, and both sides made the same number.
  void expect_same(const Saxpy& ours, const Saxpy& theirs) const {
    const std::vector<float> result = download(stream_, ours.y);
    expect(result[0] > 1 && result == download(stream_, theirs.y), "every launch ran");
  }

  // The time of each call, and not of the work that it queues.
  Sample our_calls(int count, auto call) const {
    return [=, this] {
      const double seconds = seconds_of([&] {
        for (int i = 0; i < count; ++i) call();
      });
      stream_.synchronize();
      return seconds / count;
    };
  }
  Sample driver_calls(int count, auto call) const {
    return [=, this] {
      double seconds = 0;
      bare_.with_context([&] {
        seconds = seconds_of([&] {
          for (int i = 0; i < count; ++i) call();
        });
        ok(bare_.stream_synchronize(bare_.stream));
      });
      return seconds / count;
    };
  }

  // The time until the work is done.
  Sample our_work(auto call) const {
    return our_calls(1, [=, this] {
      call();
      stream_.synchronize();
    });
  }
  Sample driver_work(auto call) const {
    return driver_calls(1, [=, this] {
      call();
      ok(bare_.stream_synchronize(bare_.stream));
    });
  }

  FunctionHandle native_function() const {
    void* function = nullptr;
    check(cupola_kernel_get_native(kernel_.get(), &function));
    return static_cast<FunctionHandle>(function);
  }

  const Context context_{"cuda:0"};
  const Stream stream_{context_};
  const Kernel kernel_ = Module::compile(context_, kSaxpy).kernel("saxpy");
  FunctionHandle function_ = native_function();
  const BareDriver bare_;
};

void run() {
  Bench bench;
  bench.launches();
  bench.tensor_maps();
  bench.graphs();
  bench.allocations();
  bench.pageable_transfers("4 KiB", size_t{4} << 10, 10000);
  bench.pageable_transfers("4 MiB", size_t{4} << 20, 100);
  bench.pageable_transfers("16 MiB", size_t{16} << 20, 50);
  bench.pageable_transfers("256 MiB", size_t{256} << 20, 20);
  bench.copies();
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
