#include "runtime/checking/history.h"

#include <algorithm>

#include "base/error.h"

namespace cupola::checking {
namespace {

// Bounds the cost of a use. A race with one that is older goes unseen.
constexpr size_t kMostUses = 1024;

std::string_view verb(cupola_access access) { return access == CUPOLA_ACCESS_WRITE ? "writes" : "reads"; }

}  // namespace

void History::check(const Order& order, const Work& work, const Touch& touch) const {
  for (const Use& use : uses_) {
    const uint64_t begin = std::max(use.begin, touch.begin);
    const uint64_t end = std::min(use.end, touch.end);
    const bool both_read = use.access == CUPOLA_ACCESS_READ && touch.access == CUPOLA_ACCESS_READ;
    if (begin >= end || both_read || order.is_after(use.moment)) continue;
    fail(CUPOLA_ERROR_CHECK_FAILED, work.name, ": ", touch.role, ' ', verb(touch.access), " bytes ", begin,
         " to ", end - 1, " of a buffer, which ", use.user, ' ', verb(use.access),
         " on another stream with no event between them");
  }
}

void History::add(const Moment& now, const Work& work, const Touch& touch) {
  // Whatever would race with such a use races with the new one too.
  const auto is_covered = [&](const Use& use) {
    return use.moment.stream == now.stream && touch.begin <= use.begin && use.end <= touch.end &&
           (touch.access == CUPOLA_ACCESS_WRITE || use.access == CUPOLA_ACCESS_READ);
  };
  Use added{now, touch.begin, touch.end, touch.access, concat(touch.role, " of ", work.name)};
  std::erase_if(uses_, [&](const Use& use) { return use.moment.is_awaited() || is_covered(use); });
  if (uses_.size() == kMostUses) uses_.pop_front();
  uses_.push_back(std::move(added));
}

}  // namespace cupola::checking
