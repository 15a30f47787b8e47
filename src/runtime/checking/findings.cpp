#include "runtime/checking/findings.h"

#include <algorithm>

#include "base/error.h"

namespace cupola::checking {

std::optional<cupola_finding> Findings::add(backend::Finding finding) {
  const std::scoped_lock lock(mutex_);
  if (!identities_.insert(finding.identity()).second) return std::nullopt;
  std::string text = finding.describe();
  return view_of(entries_.emplace_back(Entry{std::move(finding), std::move(text)}));
}

size_t Findings::count() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

cupola_finding Findings::at(size_t index) const {
  const std::scoped_lock lock(mutex_);
  if (index >= entries_.size())
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "the context has no finding at index ", index, "; it has ",
         entries_.size());
  return view_of(entries_[index]);
}

cupola_finding Findings::view_of(const Entry& entry) {
  const backend::Finding& finding = entry.finding;
  cupola_finding view{.struct_size = sizeof view,
                      .kind = finding.kind,
                      .is_warning = finding.is_warning ? 1 : 0,
                      .kernel = finding.kernel.c_str(),
                      .summary = finding.summary.c_str(),
                      .memory = finding.memory.c_str(),
                      .text = entry.text.c_str(),
                      .place_count = finding.places.size()};
  std::ranges::fill(view.places, cupola_finding_place{"", "", ""});
  for (size_t i = 0; i < finding.places.size(); ++i) {
    const backend::Finding::Place& place = finding.places[i];
    view.places[i] = {place.action.c_str(), place.file.c_str(), place.source.c_str(), place.line};
    std::ranges::copy(place.thread, view.places[i].thread);
    std::ranges::copy(place.block, view.places[i].block);
  }
  return view;
}

const char* kind_name(cupola_finding_kind kind) {
  switch (kind) {
    case CUPOLA_FINDING_DATA_RACE: return "data_race";
    case CUPOLA_FINDING_BAD_ACCESS: return "bad_access";
    case CUPOLA_FINDING_UNINITIALIZED_READ: return "uninitialized_read";
    case CUPOLA_FINDING_BARRIER: return "barrier";
    case CUPOLA_FINDING_WARP_OPERATION: return "warp_operation";
    case CUPOLA_FINDING_ARITHMETIC: return "arithmetic";
    case CUPOLA_FINDING_LIMIT: return "limit";
    default: return nullptr;
  }
}

}  // namespace cupola::checking
