// What the array engine keeps while it records a function for jit. The Engine's lock guards it.
//
// The function's arguments and temporaries get placeholders: buffers with an address and no memory.
// Afterwards array/jit finds those addresses in the recorded steps, and at each call puts real ones in their
// place.
#pragma once

#include <map>

#include "array/graph/formulas.h"
#include "array/graph/node.h"
#include "array/launch/index_errors/index_checks.h"

namespace cupola::array {

struct Storage;

class Trace : Immovable {
 public:
  struct Placeholder {
    std::shared_ptr<Buffer> buffer;
    // The number of steps by which it was seen to have no array left.
    size_t dropped_after = SIZE_MAX;
  };

  Trace(const std::shared_ptr<Capture>& capture, ReportSlots& report_slots);

  std::shared_ptr<Buffer> allocate(Stream& stream, size_t size);
  // In the order of their addresses.
  std::span<const Placeholder> placeholders() const { return placeholders_; }
  // The one that has that address, or ends at it.
  std::optional<size_t> placeholder_at(backend::Address address) const;

  // For all the split reductions, which leave them at zero. The first call records their clearing.
  const std::shared_ptr<Buffer>& counters(Stream& stream);

  // All the steps whose errors would read alike share one, so that a long loop has few.
  std::shared_ptr<ReportSlot> report_slot(const IndexedAxis& axis, bool is_for_write);
  std::vector<std::shared_ptr<ReportSlot>> report_slots() const;

  // Whether a write may give it other memory. That is so for a temporary, and for those of `arguments`.
  bool may_move(const Storage& storage) const;
  // The stand-ins that are alone in their areas, and have no gaps.
  std::vector<std::shared_ptr<Storage>> arguments;
  size_t argument_areas = 0;  // the first placeholders

  Formulas formulas;
  cupola_arg to_arg(Formulas::Id formula) const;
  // These two fail unless it is a parameter of this trace.
  Formulas::Id formula_of(const cupola_arg& parameter) const;
  Operand read(const cupola_arg& parameter) const;

 private:
  void note_dropped();

  const uint64_t id_ = new_stamp();
  const std::weak_ptr<Capture> capture_;  // which owns this
  ReportSlots& report_slots_;
  std::vector<Placeholder> placeholders_;
  std::vector<size_t> in_use_;
  size_t next_look_ = 0;
  std::shared_ptr<Buffer> counters_;
  std::map<std::tuple<int64_t, int64_t, bool>, std::shared_ptr<ReportSlot>> slots_;
};

[[noreturn]] void refuse_stray_parameter();
// For an array that the function made, or got, and kept by other means than returning it.
[[noreturn]] void refuse_leftover_of_jit();

}  // namespace cupola::array
