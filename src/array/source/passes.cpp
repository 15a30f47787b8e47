#include "array/source/passes.h"

namespace cupola::array {

void add_to_chunk(Writer& writer, const Reduction& reduction, const std::string& chunk,
                  const std::string& is_live, const std::string& is_first) {
  const std::string state = writer.state(reduction.id);
  // Along a single loop, each element comes after the one before it.
  if (writer.kernel()[reduction.id].finds_position() && writer.kernel().inner.size() == 1) {
    writer.line(reduction.reducer, "::append(", is_first, ", ", is_live, ", ", chunk, ", ", state, ");");
  } else {
    writer.line("add_if<", reduction.reducer, ">(", is_live, ", ", chunk, ", ", state, ");");
  }
}

Pass::Pass(Writer& writer, int stage) {
  const FusedKernel& kernel = writer.kernel();
  for (ValueId id = 0; id < kernel.values.size(); ++id) {
    if (!kernel[id].is_shared_reduce() || kernel[id].stage != stage) continue;
    reductions.push_back({id, writer.name_for("Reducer", id), writer.name_for("running", id),
                          writer.name_for("chunk", id), writer.name_for("total", id)});
    inputs.push_back(kernel[id].inputs[0]);
    writer.line("using ", reductions.back().reducer, " = ", writer.reducer(id), ';');
  }
}

void Pass::declare_scratch(Writer& writer) const {
  const Schedule& schedule = writer.schedule();
  writer.line("unsigned* counters = ", writer.scratch("unsigned", "counters", 0), ';');
  for (size_t offset = schedule.zeroed_bytes; const Reduction& reduction : reductions) {
    writer.line("auto* ", partials(reduction), " = ",
                writer.scratch(reduction.reducer + "::State", partials(reduction), offset), ';');
    offset += static_cast<size_t>(schedule.partials) * kMaxStateBytes;
  }
}

}  // namespace cupola::array
