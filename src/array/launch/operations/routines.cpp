#include "array/launch/operations/routines.h"

#include "array/launch/session.h"

namespace cupola::array {

std::vector<std::shared_ptr<Array>> run_routine(Stream& stream, const Array& input, const MakeResults& make) {
  // Loading a library may take seconds, so a trial on a stand-in does that with no lock held.
  stream.device().require_usable();
  size_t workspace_bytes = 0;
  make(constant(input.type(), 0, input.shape()), [&](const backend::NodeRoutine& routine) {
    return workspace_bytes = stream.device().backend().prepare(routine);
  });

  std::vector<std::shared_ptr<Array>> results;
  with_session(stream, [&](Session& session) {
    // A compile starts this again, and the routine should not run twice.
    if (results.empty()) {
      std::vector<std::shared_ptr<Array>> made;
      for (Operand& result : make(session.read(input), [&](const auto&) { return workspace_bytes; }))
        made.push_back(session.finish(std::move(result)));
      results = std::move(made);
    }
    if (session.is_recording()) return;
    session.evaluate(*results[0]);
    session.report_bad_indices(session.read(*results[0]));
  });
  return results;
}

}  // namespace cupola::array
