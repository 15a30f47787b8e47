#pragma once

#include <deque>
#include <mutex>
#include <set>

#include "backend/inspection.h"

namespace cupola::checking {

// What the host's checker has found in a context's kernels, each bug once.
class Findings : Immovable {
 public:
  // Nothing if it is known already. What this and `at` give points into the list.
  std::optional<cupola_finding> add(backend::Finding finding);
  size_t count() const;
  cupola_finding at(size_t index) const;

 private:
  struct Entry {
    backend::Finding finding;
    std::string text;
  };
  static cupola_finding view_of(const Entry& entry);

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::set<std::string> identities_;
};

// Null for a number that is no kind.
const char* kind_name(cupola_finding_kind kind);

}  // namespace cupola::checking
