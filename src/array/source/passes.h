// What the methods for reductions share.
#pragma once

#include "array/source/writer.h"

namespace cupola::array {

// One reduction that threads share, and the names of its parts.
struct Reduction {
  ValueId id;
  std::string reducer;
  std::string running;
  std::string chunk;
  std::string total;
};

// Adds an element to the total of a thread's items, which `is_first` starts.
void add_to_chunk(Writer& writer, const Reduction& reduction, const std::string& chunk,
                  const std::string& is_live, const std::string& is_first);

// The reductions that one pass over the inner loops computes.
struct Pass {
  Pass(Writer& writer, int stage);

  // Declares `partials`, the place of this kernel's partial results for each reduction, and `counters`.
  void declare_scratch(Writer& writer) const;
  static std::string partials(const Reduction& reduction) { return reduction.total + "_partials"; }

  std::vector<Reduction> reductions;
  std::vector<ValueId> inputs;
};

}  // namespace cupola::array
