#include <cstring>
#include <string_view>

#include "reliability/machine.h"
#include "reliability/workloads.h"

namespace cupola::test {
namespace {

constexpr cupola_launch_config kFourThreads = {sizeof kFourThreads, {1, 1, 1}, {4, 1, 1}};

void count_call(void* /*user*/) { ++Bench::calls; }

struct Adder {
  explicit Adder(Bench& bench) {
    Script& script = bench.script;
    MUST(load_module(bench.context, script.computes(), module.out()));
    MUST(cupola_module_declare_kernel(module, "add", "i32*, i32", add.out()));
  }

  cupola_status operator()(cupola_stream stream, const cupola_slice& values, int amount) const {
    const std::array args = {cupola_arg_slice(values), cupola_arg_int(amount)};
    return cupola_launch(stream, add, &kFourThreads, args.data(), args.size());
  }

  HeldModule module;
  HeldKernel add;
};

}  // namespace

Bench::Bench(Script& of_script) : script(of_script) {
  calls = 0;
  MUST(cupola_context_create(script.device, context.out()));
  MUST(cupola_stream_create(context, stream.out()));
  MUST(cupola_stream_create_with_priority(context, -1, other.out()));
  MUST(cupola_event_create(context, 0, event.out()));
}

void Bench::finish() {
  cupola_memory_stats stats = {sizeof stats};
  // The second makes up for a failure that the first passes over.
  MUST(cupola_context_trim(context, 0));
  MUST(cupola_context_trim(context, 0));
  MUST(cupola_context_get_memory_stats(context, &stats));
  HOLDS(stats.in_use == 0);
  COMPUTED(stats.held == 0);
  HOLDS(calls == calls_expected);
}

cupola_slice Bench::make_buffer(HeldBuffer& buffer, const Ints& values, cupola_memory_kind memory) {
  cupola_slice slice{};
  MUST(cupola_buffer_create_in(stream, memory, CUPOLA_I32, values.size(), buffer.out()));
  MUST(cupola_buffer_slice(buffer, 0, values.size(), &slice));
  MUST(cupola_upload(stream, &slice, values.data(), sizeof values));
  return slice;
}

Ints Bench::read(const cupola_slice& slice) {
  Ints values{};
  MUST(cupola_download(stream, values.data(), sizeof values, &slice));
  return values;
}

void without_a_device(Bench& bench) {
  Script& script = bench.script;
  MUST(cupola_log_set_callback([](cupola_log_level, const char*, void*) {}, nullptr));
  MUST(cupola_log_set_level(CUPOLA_LOG_DEBUG));
  cupola_type type = CUPOLA_TYPE_NONE;
  cupola_type_info type_info = {sizeof type_info};
  MUST(cupola_type_parse("opaque<24, 8>", &type));
  MUST(cupola_type_get_info(type, &type_info));
  HOLDS(type_info.size == 24);
  HOLDS(cupola_type_parse("no such type as this one", &type) != CUPOLA_OK && *cupola_last_error() != '\0');

  Held<cupola_pack, cupola_pack_release> pack;
  const char* declaration = nullptr;
  MUST(cupola_pack_create(pack.out()));
  for (const cupola_arg& scalar : {cupola_arg_u64(7), cupola_arg_i32(8), cupola_arg_i32(9)})
    MUST(cupola_pack_push(pack, &scalar));
  MUST(cupola_pack_get_declaration(pack, "Scalars", &declaration));
  HOLDS(std::strstr(declaration, "i32[2]") != nullptr);

  Held<cupola_signature, cupola_signature_release> signature;
  MUST(cupola_signature_parse("opaque<16, 8>, const float4*", signature.out()));
  const std::array args = {cupola_arg_pack(pack), cupola_arg_null()};
  std::array<int, 6> packed{};
  MUST(cupola_signature_pack(signature, args.data(), args.size(), packed.data(), sizeof packed));
  HOLDS(packed == std::array{8, 9, 7, 0, 0, 0});

  cupola_cache_info cache = {sizeof cache};
  cupola_device_info device = {sizeof device};
  MUST(cupola_cache_get_info(&cache));
  MUST(cupola_device_get_info(script.device, &device));
  HOLDS(std::string_view(device.id) == script.device);
}

void move_memory(Bench& bench) {
  Script& script = bench.script;
  std::array<HeldBuffer, 3> buffers;
  const cupola_slice pooled = bench.make_buffer(buffers[0], {1, 2, 3, 4});
  const cupola_slice plain = bench.make_buffer(buffers[1], {}, CUPOLA_MEMORY_PLAIN);
  const cupola_slice pinned = bench.make_buffer(buffers[2], {}, CUPOLA_MEMORY_PINNED);
  MUST(cupola_stream_record_event(bench.stream, bench.event));
  MUST(cupola_stream_wait_event(bench.other, bench.event));
  MUST(cupola_copy(bench.other, &plain, &pooled));
  buffers[0].reset();
  cupola_slice pair{};
  const cupola_arg value = cupola_arg_u64(uint64_t{9} << 32 | 8);
  MUST(cupola_slice_subslice(&plain, 2, 2, &pair));
  MUST(cupola_slice_reinterpret(&pair, CUPOLA_U64, &pair));
  MUST(cupola_fill(bench.other, &pair, &value));
  MUST(cupola_copy(bench.other, &pinned, &plain));
  MUST(cupola_stream_add_callback(bench.other, count_call, nullptr));
  bench.calls_expected = 1;
  MUST(cupola_stream_record_event(bench.other, bench.event));
  bench.other.reset();
  double elapsed = 0;
  MUST(cupola_event_get_elapsed_ms(bench.event, bench.event, &elapsed));
  HOLDS(bench.read(pinned) == Ints{1, 2, 8, 9});
}

void stage_a_transfer(Bench& bench) {
  Script& script = bench.script;
  HeldBuffer buffer;
  static std::array<uint8_t, size_t{4} << 20> large;
  large.back() = 7;
  cupola_slice whole{};
  MUST(cupola_buffer_create(bench.stream, CUPOLA_U8, large.size(), buffer.out()));
  MUST(cupola_buffer_slice(buffer, 0, large.size(), &whole));
  MUST(cupola_upload(bench.stream, &whole, large.data(), large.size()));
  large.back() = 0;
  MUST(cupola_download(bench.stream, large.data(), large.size(), &whole));
  HOLDS(large.back() == 7);
}

void borrow_memory(Bench& bench) {
  Script& script = bench.script;
  // Memory stays pinned if unpinning it fails, so each run has its own.
  static std::array<Ints, 2> memories;
  static size_t runs = 0;
  Ints& memory = memories.at(runs++) = {5, 6, 7, 8};
  std::array<HeldBuffer, 3> buffers;
  cupola_slice slice{};
  uint64_t address = 0;
  const cupola_slice lender = bench.make_buffer(buffers[0], {});
  MUST(cupola_slice_get_address(&lender, &address));
  MUST(cupola_stream_synchronize(bench.stream));
  MUST(cupola_buffer_wrap(bench.context, address, CUPOLA_I32, 4, count_call, nullptr, buffers[1].out()));
  MUST(cupola_buffer_register(bench.context, memory.data(), CUPOLA_I32, 4, count_call, nullptr,
                              buffers[2].out()));
  bench.calls_expected = 2;
  cupola_slice wrapped{};
  MUST(cupola_buffer_slice(buffers[1], 0, 4, &wrapped));
  MUST(cupola_buffer_slice(buffers[2], 0, 4, &slice));
  MUST(cupola_copy(bench.stream, &wrapped, &slice));
  MUST(cupola_buffer_access(bench.other, buffers[2], CUPOLA_ACCESS_READ));
  buffers[1].reset();
  buffers[2].reset();
  HOLDS(bench.read(lender) == memory);
}

void launch_kernels(Bench& bench) {
  Script& script = bench.script;
  Adder add(bench);
  std::array<HeldBuffer, 2> buffers;
  const cupola_slice values = bench.make_buffer(buffers[0], {1, 2, 3, 4});
  MUST(add(bench.stream, values, 10));
  const cupola_launch_config cooperative = {sizeof cooperative,       {2, 1, 1}, {4, 1, 1}, 0, {},
                                            CUPOLA_LAUNCH_COOPERATIVE};
  const std::array group = {cupola_arg_group(2), cupola_arg_slice(values), cupola_arg_i32(100)};
  MUST(cupola_launch(bench.stream, add.add, &cooperative, group.data(), group.size()));
  COMPUTED(bench.read(values) == Ints{211, 212, 213, 214});
  if (!script.computes()) return;

  HeldKernel mirror;
  const cupola_slice target = bench.make_buffer(buffers[1], {});
  const cupola_arg pointer = cupola_arg_slice(target);
  MUST(cupola_module_get_kernel(add.module, "mirror", mirror.out()));
  MUST(cupola_module_set_variable(bench.stream, add.module, "target", &pointer, 1));
  add.module.reset();
  const std::array span = {cupola_arg_struct(2, 0), cupola_arg_slice(values), cupola_arg_i32(4)};
  MUST(cupola_launch(bench.stream, mirror, &kFourThreads, span.data(), span.size()));
  mirror.reset();
  buffers[0].reset();
  HOLDS(bench.read(target) == Ints{214, 213, 212, 211});
}

void replay_graphs(Bench& bench) {
  Script& script = bench.script;
  const Adder add(bench);
  std::array<HeldBuffer, 2> buffers;
  const cupola_slice first = bench.make_buffer(buffers[0], {1, 2, 3, 4});
  const cupola_slice second = bench.make_buffer(buffers[1], {});
  HeldGraph graph;
  bench.capture(graph, [&] {
    return in_turn(STEP(add(bench.stream, first, 10)),
                   STEP(cupola_stream_record_event(bench.stream, bench.event)),
                   STEP(cupola_stream_wait_event(bench.other, bench.event)),
                   STEP(cupola_copy(bench.other, &second, &first)),
                   STEP(cupola_stream_add_callback(bench.other, count_call, nullptr)));
  });
  MUST(cupola_graph_replay(bench.stream, graph));
  const std::array args = {cupola_arg_slice(first), cupola_arg_i32(100)};
  MUST(cupola_graph_set_args(graph, 0, args.data(), args.size()));
  buffers[0].reset();
  MUST(cupola_graph_replay(bench.stream, graph));
  bench.calls_expected = 2;
  graph.reset();
  COMPUTED(bench.read(second) == Ints{111, 112, 113, 114});
}

}  // namespace cupola::test
