#include "array/functions/invocation.h"

#include "array/source/routines.h"

namespace cupola::array {

Operand packed(const Operand& operand) {
  const uint64_t start =
      operand.node->address + static_cast<uint64_t>(operand.layout.offset) * operand.type().size();
  // To store pending work for the sake of a small part would be a waste.
  const bool is_small_part = operand.node->is_pending() && operand.layout.count() < operand.node->count() / 2;
  return operand.layout.is_contiguous() && start % Expression::kVectorBytes == 0 && !is_small_part
             ? operand
             : copy_as(operand, operand.type());
}

Operand Invocation::make_call(const backend::NodeRoutine& routine, std::vector<Operand> inputs,
                              std::vector<int64_t> offsets, const ResultType& value) {
  ops::Call call{routine, std::move(offsets), 0};
  if (!is_on_gpu() || !has_own_kernels(routine))
    session_.lock().while_dropped(
        [&] { call.workspace_bytes = session_.stream().device().backend().prepare(routine); });
  for (Operand& input : inputs) input = packed(input);
  return make_node(std::move(call), value.type, value.shape, inputs);
}

Operand Invocation::call(const backend::NodeRoutine& routine, std::vector<Operand> inputs,
                         const ResultType& result) {
  if (count_of(result.shape) == 0) return constant(result.type, 0, result.shape);
  return make_call(routine, std::move(inputs), {0}, result);
}

std::vector<Operand> Invocation::call_for_several(const backend::NodeRoutine& routine,
                                                  std::vector<Operand> inputs,
                                                  std::span<const ResultType> results) {
  // As a buffer of its own would be, which libraries count on.
  constexpr uint64_t kResultAlignment = 256;
  std::vector<int64_t> offsets;
  uint64_t bytes = 0;
  for (const auto& [type, shape] : results) {
    offsets.push_back(static_cast<int64_t>(bytes));
    bytes = align_up(bytes + type.bytes_for(static_cast<uint64_t>(count_of(shape))), kResultAlignment);
  }
  const Operand block =
      make_call(routine, std::move(inputs), offsets, {Type(CUPOLA_U8), {static_cast<int64_t>(bytes)}});
  std::vector<Operand> outputs;
  for (const auto& [type, shape] : results) {
    Operand source = block;
    outputs.push_back(make_node(ops::Result{offsets[outputs.size()]}, type, shape, {&source, 1}));
  }
  return outputs;
}

Operand Invocation::stored(Operand operand) {
  session_.evaluator().attempt([&] { session_.evaluate_part(operand.node); });
  return operand;
}

Operand Invocation::uninitialized(Type type, const Dims& shape) {
  Operand made;
  session_.evaluator().attempt([&] { made = session_.allocate(type, shape, true); });
  return made;
}

void Invocation::write(const Operand& write) {
  session_.evaluator().attempt([&] { session_.write(write); });
}

std::vector<int64_t> Invocation::fetch(std::string_view operation, const Operand& integers) {
  Stream& stream = session_.stream();
  stream.require_running(operation);
  // A routine's result is read where it is.
  const bool is_result =
      integers.node->is<ops::Result>() && integers.layout.is_all_of(integers.node->count());
  const int64_t offset = is_result ? integers.node->as<ops::Result>().offset : 0;
  const Operand source = stored(is_result ? integers.node->operands()[0] : packed(integers));
  const Type type = integers.type();
  const auto count = static_cast<size_t>(integers.layout.count());
  const backend::Address address = source.node->address + static_cast<uint64_t>(offset) +
                                   type.bytes_for(static_cast<uint64_t>(source.layout.offset));
  const std::shared_ptr<Buffer> buffer = source.node->buffer;
  Memory::of(*buffer).order(stream, CUPOLA_ACCESS_READ);
  buffer->note_use(stream);
  std::vector<std::byte> bytes(type.bytes_for(count));
  session_.lock().while_dropped([&] { stream.download(bytes, address); });
  session_.lock().report_bad_indices(Memory::of(*buffer).taints, Region::whole());
  std::vector<int64_t> values(count);
  convert(Type(CUPOLA_I64), values.data(), type, bytes.data(), count);
  return values;
}

std::shared_ptr<Array> Invocation::finish(const Operand& result) {
  std::shared_ptr<Array> made;
  session_.evaluator().attempt([&] { made = session_.finish(result); });
  return made;
}

}  // namespace cupola::array
