#include "array/graph/library_call.h"

#include "base/checked.h"

namespace cupola::array {

std::vector<Operand> call_routine(const backend::NodeRoutine& routine, const PrepareRoutine& prepare,
                                  std::vector<Operand> inputs, std::span<const ResultType> results) {
  // As a buffer of its own would be, which libraries count on.
  constexpr uint64_t kResultAlignment = 256;
  ops::Call call{.routine = routine, .workspace_bytes = prepare(routine)};
  uint64_t bytes = 0;
  for (const auto& [type, shape] : results) {
    call.offsets.push_back(static_cast<int64_t>(bytes));
    bytes = align_up(bytes + type.bytes_for(static_cast<uint64_t>(count_of(shape))), kResultAlignment);
  }
  for (Operand& input : inputs) {
    if (!input.layout.is_contiguous()) input = copy_as(input, input.type());
  }

  const Operand block = make_node(call, Type(CUPOLA_U8), {static_cast<int64_t>(bytes)}, inputs);
  std::vector<Operand> outputs;
  for (const auto& [type, shape] : results) {
    Operand source = block;
    outputs.push_back(make_node(ops::Result{call.offsets[outputs.size()]}, type, shape, {&source, 1}));
  }
  return outputs;
}

Operand unless_failed(const Operand& value, const Operand& status, int64_t meaning) {
  std::array operands = {value, status};
  Layout& spread = operands[1].layout;
  while (spread.rank() < value.layout.rank()) spread.add_axis(value.shape()[spread.rank()], 0);
  return make_node(ops::Gather{{{.size = 1, .stride = 0, .label = meaning}}}, value.type(), value.shape(),
                   operands);
}

}  // namespace cupola::array
