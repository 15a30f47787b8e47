#include <cstring>

#include "reliability/workloads.h"

namespace cupola::test {
namespace {

constexpr std::array<int64_t, 1> kVector = {4};
constexpr std::array<int64_t, 2> kSquare = {2, 2};

void make_array(Bench& bench, HeldArray& array, const Ints& values) {
  Script& script = bench.script;
  MUST(cupola_array_from_host(bench.stream, CUPOLA_I32, kVector.data(), 1, values.data(), sizeof values,
                              array.out()));
}

Ints read(Bench& bench, cupola_array array) {
  Script& script = bench.script;
  Ints values{};
  MUST(cupola_array_download(bench.stream, values.data(), sizeof values, array));
  return values;
}

cupola_status add(cupola_stream stream, cupola_array array, int amount, HeldArray& sum) {
  return cupola_array_binary(stream, CUPOLA_OP_ADD, cupola_arg_array(array), cupola_arg_int(amount),
                             sum.out());
}

}  // namespace

void fuse_and_write_arrays(Bench& bench) {
  Script& script = bench.script;
  HeldArray x, before, total, head, tail;
  make_array(bench, x, {1, 2, 3, 4});
  MUST(add(bench.other, x, 10, before));
  const cupola_arg two = cupola_arg_int(2);
  MUST(cupola_array_update(bench.stream, CUPOLA_OP_MULTIPLY, x, &two));
  const cupola_reduce_options as_i32 = {.struct_size = sizeof as_i32, .type = CUPOLA_I32};
  MUST(cupola_array_reduce(bench.other, CUPOLA_REDUCE_SUM, x, &as_i32, total.out()));
  const char* plan = nullptr;
  MUST(cupola_array_explain(bench.stream, total, &plan));
  HOLDS(std::strstr(plan, "1 kernel") != nullptr);

  const std::array ranges = {cupola_index_range(0, 3, 1), cupola_index_range(1, 4, 1)};
  MUST(cupola_array_index(x, &ranges[0], 1, head.out()));
  MUST(cupola_array_index(x, &ranges[1], 1, tail.out()));
  const cupola_arg overlapping = cupola_arg_array(head);
  MUST(cupola_array_assign(bench.stream, tail, &overlapping));
  const cupola_arg sum = cupola_arg_array(total);
  MUST(cupola_array_update(bench.stream, CUPOLA_OP_ADD, head, &sum));
  COMPUTED(read(bench, x) == Ints{22, 22, 24, 6});
  COMPUTED(read(bench, before) == Ints{11, 12, 13, 14});

  HeldArray next;
  MUST(add(bench.stream, x, 10, next));
  const cupola_arg of_its_target = cupola_arg_array(next);
  MUST(cupola_array_assign(bench.stream, x, &of_its_target));
  COMPUTED(read(bench, next) == Ints{32, 32, 34, 16} && read(bench, x) == Ints{32, 32, 34, 16});
}

void index_and_join_arrays(Bench& bench) {
  Script& script = bench.script;
  HeldArray x, order, picked, square, product, sums;
  make_array(bench, x, {1, 2, 3, 4});
  make_array(bench, order, {3, 0, 0, -3});
  const cupola_array indices = order;
  MUST(cupola_array_take(bench.stream, x, 0, &indices, 1, picked.out()));
  const cupola_arg value = cupola_arg_array(picked);
  MUST(cupola_array_update(bench.stream, CUPOLA_OP_ADD, x, &value));
  MUST(cupola_array_put(bench.stream, x, 0, &indices, 1, &value));
  COMPUTED(read(bench, x) == Ints{1, 2, 4, 4});

  MUST(cupola_array_reshape(bench.stream, x, kSquare.data(), 2, CUPOLA_COPY_NEVER, square.out()));
  std::array<cupola_array, 2> rows{};
  MUST(cupola_array_unstack(square, 0, 2, rows.data()));
  std::array<HeldArray, 2> held;
  for (size_t row = 0; row < 2; ++row) *held.at(row).out() = rows.at(row);
  MUST(cupola_array_stack(bench.stream, rows.data(), 2, 1, picked.out()));
  MUST(cupola_array_matmul(bench.stream, square, picked, product.out()));
  MUST(cupola_array_cumulative_sum(bench.stream, product, 1, CUPOLA_I32, 0, sums.out()));
  COMPUTED(read(bench, sums) == Ints{5, 17, 12, 44});

  MUST(cupola_array_sort(bench.stream, order, 0, 1, picked.out()));
  const cupola_key_item key = {.array = order};
  const cupola_arg sorted = cupola_arg_array(picked);
  MUST(cupola_array_update_items(bench.stream, CUPOLA_OP_ADD, x, &key, 1, &sorted));
  COMPUTED(read(bench, x) == Ints{1, -1, 4, 7});
}

void share_and_capture_arrays(Bench& bench) {
  Script& script = bench.script;
  HeldBuffer buffer;
  HeldArray x, imported, twice, replayed;
  const cupola_slice slice = bench.make_buffer(buffer, {1, 2, 3, 4});
  MUST(cupola_array_from_slice(bench.stream, &slice, kVector.data(), nullptr, 1, x.out()));
  DLManagedTensorVersioned* tensor = nullptr;
  MUST(cupola_array_to_dlpack(bench.stream, x, &tensor));
  MUST(cupola_array_from_dlpack(bench.stream, tensor, imported.out()));

  Held<cupola_custom_op, cupola_custom_op_release> op;
  MUST(cupola_custom_op_create("twice", 1, CUPOLA_I32, CUPOLA_I32, "return 2 * n;", op.out()));
  const cupola_arg operand = cupola_arg_array(imported);
  script.must("a fusion scope", [&] {
    if (const cupola_status begun = cupola_fusion_begin(); begun != CUPOLA_OK) return begun;
    const cupola_status applied = cupola_array_apply_custom(bench.stream, op, &operand, 1, twice.out());
    const cupola_status ended = cupola_fusion_end();
    return applied != CUPOLA_OK ? applied : ended;
  });
  imported.reset();

  HeldGraph graph;
  bench.capture(graph, STEP(add(bench.stream, x, 10, replayed)));
  const cupola_arg five = cupola_arg_i32(5);
  MUST(cupola_fill(bench.stream, &slice, &five));
  MUST(cupola_graph_replay(bench.stream, graph));
  COMPUTED(read(bench, replayed) == Ints{15, 15, 15, 15});
  COMPUTED(read(bench, twice) == Ints{2, 4, 6, 8});
}

}  // namespace cupola::test
