#include "reliability/machine.h"
#include "reliability/random_calls.h"
#include "support/support.h"

namespace cupola::test {
namespace {

using Ints = std::array<int, 4>;

constexpr cupola_launch_config kFourThreads = {sizeof kFourThreads, {1, 1, 1}, {4, 1, 1}};
constexpr int64_t kFour = 4;

template <class Result, class Function, class... Args>
cupola_status ask(Function function, Args... args) {
  Result result{};
  if constexpr (requires { result.struct_size; }) result.struct_size = sizeof result;
  return function(args..., &result);
}

cupola_context context_of(Caller& c) { return c.below(4) == 0 ? c.world.home : c.any(c.world.contexts); }
cupola_arg input(Caller& c) { return cupola_arg_array(c.any(c.world.inputs)); }
cupola_array any_array(Caller& c) { return c.any(c.below(2) == 0 ? c.world.inputs : c.world.results); }

// As a garbage collector would.
void release_something(void* world) {
  static std::atomic<uint64_t> seed = 0;
  Caller(*static_cast<World*>(world), seed.fetch_add(1, std::memory_order_relaxed)).release_anything();
}

cupola_status lend_memory(Caller& c) {
  struct Loan {
    World& world;
    std::unique_ptr<int[]> memory{new int[kBufferLength]};
  };
  const auto give_back = [](void* user) {
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(user));
    release_something(&loan->world);
    --loan->world.loans;
  };
  auto* loan = new Loan{c.world};
  ++c.world.loans;
  const cupola_status status = c.make(c.world.buffers, cupola_buffer_register, context_of(c),
                                      loan->memory.get(), CUPOLA_I32, kBufferLength, +give_back, loan);
  if (status != CUPOLA_OK) give_back(loan);
  return status;
}

cupola_status round_trip(Caller& c) {
  cupola_stream stream = c.stream();
  const cupola_slice cell = c.cell(true);
  const Ints sent = {1, 2, 3, static_cast<int>(c.below(1000))};
  Ints received{};
  cupola_status status = cupola_upload(stream, &cell, sent.data(), sizeof sent);
  if (status == CUPOLA_OK) status = cupola_download(stream, received.data(), sizeof received, &cell);
  EXPECT_TRUE(status != CUPOLA_OK || received == sent);
  return status;
}

cupola_status launch_on(Caller& c, const cupola_arg& values) {
  const std::array args = {values, cupola_arg_i32(1)};
  return cupola_launch(c.stream(), c.any(c.world.kernels), &kFourThreads, args.data(), args.size());
}

// Other threads go on using the stream, and may end its capture.
cupola_status capture(Caller& c) {
  if (c.capturing != nullptr)
    return c.make(c.world.graphs, cupola_stream_end_capture, c.any(c.world.streams));
  cupola_stream stream = c.stream();
  if (const cupola_status status = cupola_stream_begin_capture(stream); status != CUPOLA_OK) return status;
  c.capturing = stream;
  launch_on(c, cupola_arg_slice(c.cell()));
  for (uint64_t steps = c.below(8); steps > 0; --steps) c.act();
  c.capturing = nullptr;
  return c.make(c.world.graphs, cupola_stream_end_capture, stream);
}

// A capture leaves its arrays unset until a replay, which no other thread's use of this one can.
cupola_status compute_alone(Caller& c) {
  const Ints values = {1, 2, 3, static_cast<int>(c.below(1000))};
  cupola_array array = nullptr;
  cupola_array sum = nullptr;
  Ints read{};
  cupola_status status =
      cupola_array_from_host(c.world.replays, CUPOLA_I32, &kFour, 1, values.data(), sizeof values, &array);
  if (status == CUPOLA_OK)
    status =
        cupola_array_binary(c.world.replays, CUPOLA_OP_ADD, cupola_arg_array(array), cupola_arg_int(5), &sum);
  cupola_array_release(array);
  if (status == CUPOLA_OK) status = cupola_array_download(c.stream(), read.data(), sizeof read, sum);
  cupola_array_release(sum);
  if (status == CUPOLA_OK && c.world.has_source) {
    EXPECT_THAT(read, ElementsAre(6, 7, 8, values[3] + 5));
  }
  return status;
}

cupola_status write_part(Caller& c) {
  const cupola_index half = cupola_index_range(0, 2, 1);
  const cupola_arg value = cupola_arg_int(1);
  cupola_array view = nullptr;
  cupola_status status = cupola_array_index(c.any(c.world.inputs), &half, 1, &view);
  if (status == CUPOLA_OK) status = cupola_array_update(c.stream(), CUPOLA_OP_BITWISE_XOR, view, &value);
  cupola_array_release(view);
  return status;
}

cupola_status export_and_import(Caller& c) {
  DLManagedTensorVersioned* tensor = nullptr;
  const cupola_status status = cupola_array_to_dlpack(c.stream(), c.any(c.world.inputs), &tensor);
  if (status != CUPOLA_OK) return status;
  // This stream is never released, so the tensor always finds its owner.
  EXPECT_EQ(c.make(c.world.results, cupola_array_from_dlpack, c.world.replays, tensor), CUPOLA_OK)
      << cupola_last_error();
  return status;
}

cupola_status fuse_a_few(Caller& c) {
  cupola_fusion_begin();
  for (uint64_t steps = c.below(4); steps > 0; --steps) c.act();
  return cupola_fusion_end();
}

}  // namespace

const std::vector<Action>& actions() {
#define ROW(name, weight, ...)                      \
  Action {                                          \
    #name, weight, [](Caller& c) -> cupola_status { \
      [[maybe_unused]] World& w = c.world;          \
      __VA_ARGS__;                                  \
    }                                               \
  }
  // clang-format off
  static const std::vector<Action> kActions = {
    ROW(release, 22, return c.release_anything()),
    ROW(context, 5, return c.make(w.contexts, cupola_context_create, w.device)),
    ROW(stats, 3, return ask<cupola_context_stats>(cupola_context_get_stats, context_of(c))),
    ROW(memory_stats, 3, return ask<cupola_memory_stats>(cupola_context_get_memory_stats, context_of(c))),
    ROW(limit, 2, return cupola_context_set_memory_limit(context_of(c), c.below(4) == 0 ? 1 << 20 : 0)),
    ROW(trim, 2, return cupola_context_trim(context_of(c), 0)),
    ROW(log, 2, return cupola_log_set_callback([](cupola_log_level, const char*, void*) {}, nullptr)),

    ROW(stream, 10, return c.make(w.streams, cupola_stream_create, context_of(c))),
    ROW(query, 6, return ask<int32_t>(cupola_stream_query, c.stream())),
    ROW(synchronize, 6, return cupola_stream_synchronize(c.stream())),
    ROW(callback, 3, return cupola_stream_add_callback(c.stream(), release_something, &w)),
    ROW(event, 8, return c.make(w.events, cupola_event_create, context_of(c), 0U)),
    ROW(record, 14, return cupola_stream_record_event(c.stream(), c.any(w.events))),
    ROW(wait, 14, return cupola_stream_wait_event(c.any(w.streams), c.any(w.events))),
    ROW(reached, 4, return ask<int32_t>(cupola_event_query, c.any(w.events))),
    ROW(elapsed, 4, return ask<double>(cupola_event_get_elapsed_ms, c.any(w.events), c.any(w.events))),

    ROW(buffer, 14, return c.make(w.buffers, cupola_buffer_create, c.stream(), CUPOLA_I32, kBufferLength)),
    ROW(other_memory, 3, const auto kind = static_cast<cupola_memory_kind>(CUPOLA_MEMORY_PLAIN + c.below(2));
           return c.make(w.buffers, cupola_buffer_create_in, c.stream(), kind, CUPOLA_I32, kBufferLength)),
    ROW(lend, 2, return lend_memory(c)),
    ROW(slice, 4, return ask<cupola_slice>(cupola_buffer_slice, c.any(w.buffers), c.below(kBufferLength), c.below(kBufferLength))),
    ROW(access, 4, return cupola_buffer_access(c.stream(), c.any(w.buffers), CUPOLA_ACCESS_WRITE)),
    ROW(round_trip, 12, return round_trip(c)),
    ROW(copy, 8, const std::array cells = {c.cell(), c.cell()}; return cupola_copy(c.stream(), &cells[0], &cells[1])),
    ROW(fill, 8, const cupola_slice cell = c.cell(); const cupola_arg one = cupola_arg_int(1);
           return cupola_fill(c.stream(), &cell, &one)),

    ROW(module, 4, return c.make(w.modules, load_module, context_of(c), w.has_source)),
    ROW(kernel, 10, return c.make(w.kernels, cupola_module_declare_kernel, c.any(w.modules), "add", "i32*, i32")),
    ROW(variable, 3, const cupola_arg target = cupola_arg_slice(c.cell());
           if (!w.has_source) return CUPOLA_OK;  // the fake driver has no variables
           return cupola_module_set_variable(w.replays, c.any(w.modules), "target", &target, 1)),
    ROW(launch, 30, return launch_on(c, cupola_arg_slice(c.cell()))),
    ROW(occupancy, 2, return ask<size_t>(cupola_kernel_get_occupancy, c.any(w.kernels), 32U, 0U)),
    ROW(signature, 5, return c.make(w.signatures, cupola_kernel_get_signature, c.any(w.kernels))),
    ROW(pack_args, 4, const std::array args = {cupola_arg_slice(c.cell()), cupola_arg_int(1)}; Ints bytes{};
           return cupola_signature_pack(c.any(w.signatures), args.data(), 2, bytes.data(), sizeof bytes)),
    ROW(pack, 4, return c.make(w.packs, cupola_pack_create)),
    ROW(push, 5, const cupola_arg one = cupola_arg_u64(1); return cupola_pack_push(c.any(w.packs), &one)),
    ROW(declaration, 2, return ask<const char*>(cupola_pack_get_declaration, c.any(w.packs), "Scalars")),
    ROW(finish, 2, Ints bytes{}; return ask<size_t>(cupola_pack_finish, c.any(w.packs), bytes.data(), sizeof bytes)),

    ROW(capture, 8, return capture(c)),
    ROW(replay, 10, return cupola_graph_replay(w.replays, c.any(w.graphs))),
    ROW(set_args, 6, const std::array args = {cupola_arg_slice(c.cell()), cupola_arg_int(2)};
           return cupola_graph_set_args(c.any(w.graphs), 0, args.data(), 2)),

    ROW(from_host, 10, const Ints values = {0, 1, 2, static_cast<int>(c.below(5))};
           return c.make(w.inputs, cupola_array_from_host, w.replays, CUPOLA_I32, &kFour, 1U, values.data(), sizeof values)),
    ROW(from_slice, 4, const cupola_slice cell = c.cell();
           return c.make(w.inputs, cupola_array_from_slice, c.stream(), &cell, &kFour, nullptr, 1U)),
    ROW(add, 10, return c.make(w.results, cupola_array_binary, c.stream(), CUPOLA_OP_ADD, input(c), input(c))),
    ROW(take, 4, cupola_array indices = c.any(w.inputs);
           return c.make(w.results, cupola_array_take, c.stream(), c.any(w.inputs), 0, &indices, 1U)),
    ROW(scan, 3, return c.make(w.results, cupola_array_cumulative_sum, c.stream(), c.any(w.inputs), 0, CUPOLA_I32, 0)),
    ROW(op, 3, return c.make(w.ops, cupola_custom_op_create, "half", 1U, CUPOLA_I32, CUPOLA_I32, "return n / 2;")),
    ROW(apply_op, 4, const cupola_arg x = input(c);
           return c.make(w.results, cupola_array_apply_custom, c.stream(), c.any(w.ops), &x, 1U)),
    ROW(write, 6, return write_part(c)),
    ROW(array_info, 4, return ask<cupola_array_info>(cupola_array_get_info, any_array(c))),
    ROW(explain, 2, return ask<const char*>(cupola_array_explain, c.stream(), any_array(c))),
    ROW(eval, 6, return cupola_array_eval(c.stream(), any_array(c))),
    ROW(read, 6, Ints read{}; return cupola_array_download(c.stream(), read.data(), sizeof read, any_array(c))),
    ROW(array_slice, 3, return ask<cupola_slice>(cupola_array_get_slice, c.stream(), any_array(c))),
    ROW(launch_on_array, 8, return launch_on(c, cupola_arg_array(any_array(c)))),
    ROW(compute, 5, return compute_alone(c)),
    ROW(dlpack, 3, return export_and_import(c)),
    ROW(fuse, 3, return fuse_a_few(c)),
  };
  // clang-format on
#undef ROW
  return kActions;
}

}  // namespace cupola::test
