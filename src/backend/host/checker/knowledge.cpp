#include "backend/host/checker/knowledge.h"

#include <algorithm>
#include <utility>

namespace cupola::host::checker {
namespace {

using SharedHorizon = std::shared_ptr<const Horizon>;

// One of the two if it holds both, so that trees go on sharing their nodes.
SharedHorizon higher_of(const SharedHorizon& one, const SharedHorizon& other) {
  if (one == other || other == nullptr) return one;
  if (one == nullptr) return other;
  Horizon both = *other;
  if (!both.raise(*one)) return other;
  return Horizon(*one).raise(*other) ? std::make_shared<const Horizon>(std::move(both)) : one;
}

}  // namespace

Stamp Horizon::time_for(Part part) const {
  const auto found = std::ranges::lower_bound(times_, std::pair(part, Stamp{0}));
  return found != times_.end() && found->first == part ? found->second : 0;
}

bool Horizon::covers(Stamp stamp) const {
  const unsigned index = thread_of(stamp);
  return stamp < time_for(kBlock) || stamp < time_for(thread(index)) ||
         stamp < time_for(warp(index / kWarpSize)) ||
         (is_strong(kind_of(stamp)) && stamp < time_for(signals(index)));
}

bool Horizon::raise(Part part, Stamp time) {
  auto found = std::ranges::lower_bound(times_, std::pair(part, Stamp{0}));
  if (found == times_.end() || found->first != part) found = times_.insert(found, {part, 0});
  return std::exchange(found->second, std::max(found->second, time)) < time;
}

bool Horizon::raise(const Horizon& other) {
  bool changed = false;
  const size_t own = times_.size();
  size_t at = 0;
  for (const auto& [part, time] : other.times_) {
    while (at < own && times_[at].first < part) ++at;
    if (at == own || times_[at].first != part) {
      times_.emplace_back(part, time);
      changed |= time != 0;
    } else if (times_[at].second < time) {
      times_[at].second = time;
      changed = true;
    }
  }
  std::inplace_merge(times_.begin(), times_.begin() + static_cast<ptrdiff_t>(own), times_.end());
  return changed;
}

Knowledge::Knowledge(uint64_t block, Horizon horizon) : root_(path_to(block, std::move(horizon))) {}

Knowledge::Tree Knowledge::path_to(uint64_t block, Horizon horizon) {
  Node node;
  if (block == 0) {
    node.horizon = std::make_shared<const Horizon>(std::move(horizon));
  } else {
    node.branches[(block - 1) % kBranches] = path_to((block - 1) / kBranches, std::move(horizon));
  }
  return std::make_shared<const Node>(std::move(node));
}

bool Knowledge::covers(uint64_t block, Stamp stamp) const {
  const Node* node = root_.get();
  for (; node != nullptr && block != 0; block = (block - 1) / kBranches)
    node = node->branches[(block - 1) % kBranches].get();
  return node != nullptr && node->horizon != nullptr && node->horizon->covers(stamp);
}

Knowledge::Tree Knowledge::merge(const Tree& one, const Tree& other) {
  if (one == other || other == nullptr) return one;
  if (one == nullptr) return other;
  Node both{higher_of(one->horizon, other->horizon)};
  for (unsigned i = 0; i < kBranches; ++i) both.branches[i] = merge(one->branches[i], other->branches[i]);
  if (both == *other) return other;
  return both == *one ? one : std::make_shared<const Node>(std::move(both));
}

}  // namespace cupola::host::checker
