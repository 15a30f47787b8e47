#include "array/plan/segments.h"

#include <set>

#include "array/graph/readers.h"

namespace cupola::array {
namespace {

// Two rounds of a longer body are never pending at once.
constexpr size_t kLongestPeriod = size_t{2} * kMaxKernelWeight;
// A coin would not repeat this many operations by chance.
constexpr size_t kConvincingMatches = 64;

// A body is unrolled once its rounds have taken as long as this many launches.
constexpr uint64_t kLaunchesToUnroll = 512;
constexpr uint64_t kBytesPerLaunch = uint64_t{1} << 20;

// One set of operations gets two large kernels, or four small ones, at first sight. After that, an order of
// them must come several times to get its own.
constexpr uint64_t kFreeCompileWeight = uint64_t{2} * kMaxKernelWeight;
constexpr uint64_t kLeastCompileWeight = kMaxKernelWeight / 2;
constexpr uint64_t kSightingsToCompile = 3;
// Work in which each operation comes fewer times, on average, is a formula and no loop.
constexpr size_t kRepeatsOfALoop = 4;

// Past this, a table starts afresh.
constexpr size_t kMostRemembered = 4096;

uint64_t& entry_in(std::unordered_map<uint64_t, uint64_t>& table, uint64_t key) {
  if (table.size() >= kMostRemembered && !table.contains(key)) table.clear();
  return table[key];
}

uint64_t hash_of(std::span<const uint64_t> words) {
  return digest_of({reinterpret_cast<const char*>(words.data()), words.size_bytes()})[0];
}

bool is_elementwise(const Node& node) {
  const auto is_whole = [](const Operand& operand) {
    return !operand.node->is_pending() || operand.layout.count() >= operand.node->count();
  };
  return (node.is<ops::Element>() || node.is<ops::Cast>()) && std::ranges::all_of(node.operands(), is_whole);
}

}  // namespace

class Segmenter::Cutter {
 public:
  Cutter(Segmenter& memory, std::span<const NodePtr> operations, Goal goal)
      : memory_(memory), operations_(operations), goal_(goal), limit_(operations.size()) {
    const uint64_t seen = new_stamp();
    Fingerprint fingerprint;
    for (const NodePtr& node : operations) {
      // Sizes and offsets are left out, as they are of a kernel's text.
      fingerprint.clear();
      fingerprint.add(node->operation(), node->type.id(), node->shape.size());
      uint32_t weight = weight_of(node->operation());
      for (const Operand& operand : node->operands()) {
        Node& input = *operand.node;
        if (node->is<ops::Concat>()) break;
        fingerprint.add(input.is<ops::Constant>());
        if (input.operands().empty() && std::exchange(input.stamp, seen) != seen)
          weight += weight_of(input.operation());
      }
      tokens_.push_back(fingerprint.digest()[0]);
      weight_before_.push_back(weight_before_.back() + weight);
    }
    while (goal == Goal::trim && limit_ > 0 && fits(limit_, tokens_.size())) --limit_;
  }

  std::vector<size_t> run() && {
    cut(0, tokens_.size());
    if (goal_ == Goal::finish && !ends_.empty()) ends_.pop_back();
    return std::move(ends_);
  }

 private:
  struct Loop {
    size_t begin = 0;
    size_t period = 0;
    size_t length = 0;

    size_t end() const { return begin + length / period * period; }
  };

  uint64_t weight(size_t begin, size_t end) const { return weight_before_[end] - weight_before_[begin]; }
  bool fits(size_t begin, size_t end) const { return weight(begin, end) <= kMaxKernelWeight; }
  std::span<const uint64_t> tokens(size_t begin, size_t end) const {
    return std::span(tokens_).subspan(begin, end - begin);
  }
  size_t done() const { return ends_.empty() ? 0 : ends_.back(); }

  // It does nothing once an earlier stretch has been left pending.
  void cut(size_t begin, size_t end) {
    if (begin == end || begin != done() || (fits(begin, end) && end > limit_)) return;
    if (fits(begin, end) && deserves_kernel(begin, end)) return ends_.push_back(end);
    const Loop loop = longest_loop(begin, end);
    if (loop.length == 0) return cut_irregular(begin, end);
    cut(begin, loop.begin);
    if (loop.begin == done()) cut_loop(loop, end);
  }

  Loop longest_loop(size_t begin, size_t end) const {
    const size_t count = end - begin;
    Loop best;
    for (size_t period = 1; period <= std::min(count / 2, kLongestPeriod) && best.length < count - count / 8;
         ++period) {
      const size_t shortest = std::max(2 * period, std::min(period + kConvincingMatches, count - count / 4));
      for (size_t i = begin + period, matches = 0; i < end; ++i) {
        matches = tokens_[i] == tokens_[i - period] ? matches + 1 : 0;
        if (const size_t length = matches + period; length >= shortest && length > best.length)
          best = {i + 1 - length, period, length};
      }
    }
    return best;
  }

  // Up to `end`, which may be past the loop's.
  void cut_loop(const Loop& loop, size_t end) {
    // The first round also weighs the inputs that they all read, so the second is the measure.
    const size_t second = loop.begin + loop.period;
    const size_t stop =
        goal_ == Goal::finish ? loop.end() : std::max(second, std::min(limit_, loop.end() - 2 * loop.period));
    const size_t stride = loop.period * rounds_to_unroll(loop);
    if (stride > loop.period && loop.begin + stride <= stop) {
      while (done() + stride <= stop) ends_.push_back(done() + stride);
      if (goal_ == Goal::finish) cut(done(), end);
      return;
    }

    const std::vector<size_t> parts = parts_of(second, second + loop.period);
    if (parts.size() == 1)
      entry_in(memory_.sightings_, hash_of(tokens(loop.begin, second))) = kSightingsToCompile;
    for (size_t round = loop.begin; round + loop.period <= stop; round += loop.period) {
      for (const size_t part_end : parts) ends_.push_back(round + part_end - second);
    }
    cut(loop.end(), end);
  }

  // Only a body that is one map, and leaves no result behind, gains from being unrolled.
  size_t rounds_to_unroll(const Loop& loop) {
    const size_t second = loop.begin + loop.period;
    uint64_t bytes = 0;
    for (size_t i = loop.begin; i < second; ++i) {
      if (!is_elementwise(*operations_[i + loop.period]) || operations_[i]->held) return 1;
      bytes = std::max(bytes, operations_[i]->size_in_bytes());
    }
    uint64_t& spent = entry_in(memory_.spent_on_rounds_, hash_of(tokens(loop.begin, second)));
    spent = std::min(spent + loop.length / loop.period * (1 + bytes / kBytesPerLaunch), kLaunchesToUnroll);
    if (spent < kLaunchesToUnroll) return 1;
    return std::max<size_t>(kMaxKernelWeight / weight(second, second + loop.period), 1);
  }

  // Where the fewest equal parts of a body end, of which each fits a kernel.
  std::vector<size_t> parts_of(size_t begin, size_t end) const {
    const uint64_t total = weight(begin, end);
    const uint64_t count = (total + kMaxKernelWeight - 1) / kMaxKernelWeight;
    std::vector<size_t> ends;
    for (size_t i = begin + 1; i <= end; ++i) {
      if (i == end || weight(begin, i) * count >= total * (ends.size() + 1)) ends.push_back(i);
    }
    return ends;
  }

  void cut_irregular(size_t begin, size_t end) {
    const std::vector<size_t> blocks = basic_blocks(begin, end);
    // What is left over is short, and would pass for a formula.
    bool has_branch = fits(begin, end);
    for (auto block = blocks.begin(); block != blocks.end();) {
      const size_t start = done();
      const auto past = std::find_if(block + 1, blocks.end(), [&](size_t at) { return !fits(start, at); });
      if (past[-1] > limit_) return;
      if (!(has_branch && past == blocks.end()) && deserves_kernel(start, past[-1])) {
        ends_.push_back(past[-1]);
      } else {
        has_branch = true;
        ends_.insert(ends_.end(), block, past);
      }
      block = past;
    }
  }

  // Where they end.
  std::vector<size_t> basic_blocks(size_t begin, size_t end) const {
    std::unordered_map<uint64_t, std::set<uint64_t>> successors;
    std::unordered_map<uint64_t, std::set<uint64_t>> predecessors;
    for (size_t i = begin + 1; i < end; ++i) {
      successors[tokens_[i - 1]].insert(tokens_[i]);
      predecessors[tokens_[i]].insert(tokens_[i - 1]);
    }
    std::vector<size_t> ends;
    for (size_t start = begin, i = begin + 1; i <= end; ++i) {
      if (i == end || successors[tokens_[i - 1]].size() > 1 || predecessors[tokens_[i]].size() > 1 ||
          tokens_[i] == tokens_[start] || !fits(start, i + 1))
        ends.push_back(start = i);
    }
    return ends;
  }

  bool deserves_kernel(size_t begin, size_t end) {
    std::vector<uint64_t> distinct(tokens(begin, end).begin(), tokens(begin, end).end());
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    if (end - begin < kRepeatsOfALoop * std::max<size_t>(distinct.size(), 2)) return true;
    uint64_t& sightings = entry_in(memory_.sightings_, hash_of(tokens(begin, end)));
    if (++sightings >= kSightingsToCompile) return true;

    // Unrelated formulas use the same operations, but seldom on the same size.
    int64_t largest = 0;
    for (size_t i = begin; i < end; ++i) largest = std::max(largest, operations_[i]->count());
    distinct.push_back(static_cast<uint64_t>(largest));
    uint64_t& spent = entry_in(memory_.spent_on_compiles_, hash_of(distinct));
    if (spent >= kFreeCompileWeight - kLeastCompileWeight / 2) return false;
    spent += std::max(weight(begin, end), kLeastCompileWeight);
    sightings = kSightingsToCompile;
    return true;
  }

  Segmenter& memory_;
  const std::span<const NodePtr> operations_;
  const Goal goal_;
  size_t limit_;                  // no segment ends past it, but for a loop's first round
  std::vector<uint64_t> tokens_;  // equal for operations that would read the same in a kernel
  std::vector<uint64_t> weight_before_ = {0};
  std::vector<size_t> ends_;
};

std::vector<NodePtr> in_program_order(const Expression& expression) {
  std::vector<NodePtr> operations;
  for (size_t term = 0; term < expression.size(); ++term) {
    if (!expression[term].inputs.empty()) operations.push_back(expression.node(term).shared_from_this());
  }
  const auto sequence_of = [](const NodePtr& node) { return node->sequence(); };
  if (!std::ranges::is_sorted(operations, {}, sequence_of)) std::ranges::sort(operations, {}, sequence_of);
  return operations;
}

std::vector<size_t> Segmenter::cut(std::span<const NodePtr> operations, Goal goal) {
  return Cutter(*this, operations, goal).run();
}

std::vector<NodePtr> results_of(std::span<const NodePtr> segment) {
  // Each later segment that reads such a node computes it again, so it must be light.
  constexpr uint32_t kHeaviestLeftPending = kMaxKernelWeight / 4;
  const uint64_t ends_here = new_stamp();
  for (const NodePtr& node : segment) {
    node->update_bounds();
    node->stamp = ends_here;
  }
  std::vector<NodePtr> results;
  for (size_t i = segment.size(); i-- > 0;) {
    Node& node = *segment[i];
    const auto lives_on = [&](const Node& reader) { return reader.stamp != ends_here; };
    if (!node.is_pending() || (!node.held && !any_reader(node, lives_on))) continue;
    if (dwarfs_its_inputs(node) && node.bounds.weight <= kHeaviestLeftPending) {
      node.stamp = 0;
    } else {
      results.push_back(segment[i]);
    }
  }
  std::ranges::reverse(results);
  return results;
}

}  // namespace cupola::array
