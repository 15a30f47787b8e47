#include "array/source/passes.h"

namespace cupola::array {

Pass::Pass(Writer& writer, int stage) {
  const Kernel& kernel = writer.kernel();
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
