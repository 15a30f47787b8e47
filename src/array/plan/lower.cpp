#include "array/plan/lower.h"

#include <algorithm>

#include "array/plan/compose.h"

namespace cupola::array {
namespace {

// Costs count loads and operations.
constexpr int64_t kReduceCost = 16;
// What a kernel may spend on computing one term again for other views of it.
constexpr int64_t kMaxRepeatedCost = 12;
// A term that costs more is not computed again for each element of a large broadcast.
constexpr int64_t kMaxBroadcastCost = 16;
constexpr int64_t kLargeVolume = int64_t{1} << 22;

constexpr int64_t kLongestOwnLoop = 32;
constexpr int kMaxSharedReductions = 8;
constexpr int kMaxLoops = 64;

Layout leading_axes(const Layout& layout, size_t rank) {
  return {Dims(layout.shape.first(rank)), Dims(layout.strides.first(rank)), layout.offset};
}

class Lowering {
 public:
  Lowering(const Expression& expression, const std::vector<bool>& stored, size_t root)
      : expression_(expression), stored_(stored), root_(root) {}

  Lowered run() {
    const Node& node = expression_.node(root_);
    Value store{.kind = ValueKind::store, .type = node.type, .term = root_};
    if (node.kind == NodeKind::matmul) {
      lower_matmul(store);
    } else {
      const std::vector<ValueId> loops = make_loops(node.shape);
      std::ranges::copy_if(loops, std::back_inserter(kernel_.outer),
                           [](ValueId loop) { return loop != kNoValue; });
      nest_ = kernel_.set_of(kernel_.outer);
      store.at = along(loops, Layout::contiguous(node.shape).strides);
      if (node.kind == NodeKind::write) {
        lower_write(store);
      } else if (node.kind == NodeKind::scan) {
        kernel_.form = KernelForm::scan;
        kernel_.inner = {loops[node.axis]};
        std::erase(kernel_.outer, loops[node.axis]);
        store.inputs = {operand(root_, 0, store.at)};
      } else {
        store.inputs = {compute(root_, store.at)};
      }
    }
    add(std::move(store));
    return {std::move(kernel_), std::move(costs_)};
  }

 private:
  void lower_write(Value& store) {
    const Node& node = expression_.node(root_);
    const Affine position = std::move(store.at);
    store.term = expression_[root_].inputs[0];
    store.misalignment = expression_.node(store.term).address % Expression::kVectorBytes;
    store.combiner = node.combiner;
    store.inputs = {operand(root_, 1, position)};
    store.at = locate(position, node.operands[0].layout);
    std::ranges::copy(add_indices(root_, position, store.at), std::back_inserter(store.inputs));
  }

  void lower_matmul(Value& store) {
    const Node& node = expression_.node(root_);
    std::vector<ValueId> loops = make_loops(node.shape);
    kernel_.form = KernelForm::matmul;
    std::ranges::copy_if(loops, std::back_inserter(kernel_.outer),
                         [](ValueId loop) { return loop != kNoValue; });
    store.at = along(loops, Layout::contiguous(node.shape).strides);
    kernel_.inner = {make_loop(node.operands[0].shape().back())};
    for (size_t side = 0; side < 2; ++side) {
      std::vector<ValueId> own = loops;
      own[own.size() - 1 - side] = kernel_.inner[0];
      const Layout& layout = node.operands[side].layout;
      Affine at = along(own, layout.strides);
      at.offset = layout.offset;
      store.inputs.push_back(value_of(expression_[root_].inputs[side], at));
    }
  }

  ValueId make_loop(int64_t extent) {
    return add({.kind = ValueKind::loop,
                .type = Type(CUPOLA_I64),
                .extent = extent,
                .loops = LoopSet{1} << loop_count_++});
  }

  // An axis of size 1 needs none.
  std::vector<ValueId> make_loops(const Dims& shape) {
    std::vector<ValueId> loops;
    for (const int64_t size : shape) loops.push_back(size > 1 ? make_loop(size) : kNoValue);
    return loops;
  }

  Affine along(const std::vector<ValueId>& loops, const Dims& strides) const {
    Affine at;
    for (size_t axis = 0; axis < loops.size(); ++axis) {
      if (loops[axis] != kNoValue && kernel_[loops[axis]].extent > 1) at.add(loops[axis], strides[axis]);
    }
    return at;
  }

  ValueId add(Value value) {
    const auto inherit = [&](ValueId id) {
      value.loops |= kernel_[id].loops;
      value.stage = std::max(value.stage, kernel_[id].stage);
      value.has_reduce |= kernel_[id].has_reduce;
    };
    for (const ValueId input : value.inputs) inherit(input);
    for (const Summand& summand : value.at.summands) inherit(summand.variable);
    if (value.kind != ValueKind::constant && value.kind != ValueKind::loop) ++cost_;
    kernel_.values.push_back(std::move(value));
    return kernel_.values.size() - 1;
  }

  Affine locate(const Affine& position, const Layout& layout) {
    return compose(kernel_, position, layout, [&](const Affine& at, int64_t divisor, int64_t extent) {
      const auto [known, is_new] = digits_.try_emplace({at, divisor, extent});
      if (is_new)
        known->second = add({.kind = ValueKind::digit,
                             .type = Type(CUPOLA_I64),
                             .at = at,
                             .extent = extent,
                             .divisor = divisor});
      return known->second;
    });
  }

  ValueId operand(size_t term, size_t index, const Affine& position) {
    return value_of(expression_[term].inputs[index],
                    locate(position, expression_.node(term).operands[index].layout));
  }

  // Element `position` of a term.
  ValueId value_of(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    const bool is_loaded = !node.is_pending() || stored_[term];
    std::pair key(term, node.kind == NodeKind::constant && !is_loaded ? Affine() : position);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    const ValueId value = is_loaded ? add({.kind = ValueKind::load,
                                           .type = node.type,
                                           .term = term,
                                           .at = position,
                                           .misalignment = node.address % Expression::kVectorBytes})
                                    : fuse(term, position);
    known_.emplace(std::move(key), value);
    return value;
  }

  ValueId fuse(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    if (const auto first = costs_.find(term); first != costs_.end() && !node.operands.empty()) {
      repeated_costs_[term] += first->second;
      if (repeated_costs_[term] > kMaxRepeatedCost) throw MustStore{term};
    }
    const int64_t before = cost_;
    const ValueId value = compute(term, position);
    const int64_t cost = costs_.emplace(term, cost_ - before).first->second;
    if (cost > kMaxBroadcastCost && kernel_[value].stage == 0 &&
        kernel_.volume(nest_) >= std::max(kLargeVolume, 8 * node.count())) {
      throw MustStore{term};
    }
    return value;
  }

  ValueId compute(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    Value value{.type = node.type, .term = term};
    switch (node.kind) {
      case NodeKind::constant: value.kind = ValueKind::constant; break;
      case NodeKind::position:
      case NodeKind::random_bits:
        value.kind = node.kind == NodeKind::position ? ValueKind::position : ValueKind::random_bits;
        value.at = position;
        break;
      case NodeKind::element:
      case NodeKind::cast:
        value.kind = node.kind == NodeKind::cast ? ValueKind::cast : ValueKind::element;
        for (size_t i = 0; i < node.operands.size(); ++i) value.inputs.push_back(operand(term, i, position));
        if (node.kind == NodeKind::cast && kernel_[value.inputs[0]].type == node.type) return value.inputs[0];
        break;
      case NodeKind::gather: return gather(term, position);
      case NodeKind::reduce: return reduce(term, position);
      default: throw MustStore{term};
    }
    return add(std::move(value));
  }

  // Moves `at` by the indices that are the last operands of a gather or a write.
  std::vector<ValueId> add_indices(size_t term, const Affine& position, Affine& at) {
    const Node& node = expression_.node(term);
    std::vector<ValueId> indices;
    for (size_t axis = 0; axis < node.indexed.size(); ++axis) {
      const size_t which = node.operands.size() - node.indexed.size() + axis;
      const ValueId given = operand(term, which, position);
      if (kernel_[given].has_reduce) throw MustStore{expression_[term].inputs[which]};
      const int64_t size = node.indexed[axis].size;
      indices.push_back(add({.kind = ValueKind::index,
                             .type = Type(CUPOLA_I64),
                             .term = term,
                             .inputs = {given},
                             .extent = size,
                             .axis = axis}));
      if (size > 1) at.add(indices.back(), node.indexed[axis].stride);
    }
    return indices;
  }

  ValueId gather(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    Affine at = locate(position, node.operands[0].layout);
    std::vector<ValueId> inputs = add_indices(term, position, at);
    const ValueId picked = value_of(expression_[term].inputs[0], at);
    std::erase_if(inputs, [&](ValueId index) {
      return std::ranges::any_of(kernel_.values, [&](const Value& value) {
        return value.is_fetched() && value.at.coefficient(index) != 0;
      });
    });
    if (inputs.empty()) return picked;
    inputs.insert(inputs.begin(), picked);
    return add({.kind = ValueKind::checked, .type = node.type, .inputs = std::move(inputs)});
  }

  ValueId reduce(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    const Layout& layout = node.operands[0].layout;
    Layout reduced;
    for (size_t axis = node.shape.size(); axis < layout.rank(); ++axis) {
      if (layout.shape[axis] > 1) reduced.add_axis(layout.shape[axis], layout.strides[axis]);
    }
    LoopSet varies_with = 0;
    for (const Summand& summand : position.summands) {
      if (kernel_[summand.variable].kind != ValueKind::loop) throw MustStore{term};
      varies_with |= kernel_[summand.variable].loops;
    }

    const bool shared = share_inner_loops(varies_with, reduced.shape);
    if (!shared && !suits_own_loop(varies_with, reduced.shape)) throw MustStore{term};
    const std::vector<ValueId> loops = shared ? kernel_.inner : make_loops(reduced.shape);
    Affine at = locate(position, leading_axes(layout, node.shape.size()));
    for (size_t axis = 0; axis < loops.size(); ++axis) at.add(loops[axis], reduced.strides[axis]);

    const LoopSet outside = std::exchange(nest_, varies_with | kernel_.set_of(loops));
    const bool was_in_own_loop = std::exchange(in_own_loop_, !shared);
    const ValueId input = value_of(expression_[term].inputs[0], at);
    nest_ = outside;
    in_own_loop_ = was_in_own_loop;

    const bool finds_position = node.combiner == Combiner::argmin || node.combiner == Combiner::argmax;
    const ValueId id =
        add({.kind = ValueKind::reduce,
             .type = node.type,
             .term = term,
             .at = finds_position ? along(loops, Layout::contiguous(reduced.shape).strides) : Affine(),
             .inputs = {input},
             .combiner = node.combiner,
             .own_loop = shared ? kNoValue : loops[0],
             .has_reduce = true});
    kernel_.values[id].loops &= ~kernel_.set_of(loops);
    kernel_.values[id].stage += shared ? 1 : 0;
    cost_ += kReduceCost;
    return id;
  }

  // The first reduction splits the kernel's loops into outer and inner ones. Later ones must agree with that.
  bool share_inner_loops(LoopSet varies_with, const Dims& sizes) {
    const auto has_sizes = [&](const std::vector<ValueId>& loops) {
      return std::ranges::equal(loops, sizes, {}, [&](ValueId loop) { return kernel_[loop].extent; });
    };
    if (kernel_.form == KernelForm::map) {
      std::vector<ValueId> outer;
      std::vector<ValueId> inner;
      for (const ValueId loop : kernel_.outer)
        ((kernel_[loop].loops & varies_with) != 0 ? outer : inner).push_back(loop);
      if (!inner.empty() && !has_sizes(inner)) return false;
      kernel_.form = KernelForm::reduce;
      kernel_.outer = outer;
      kernel_.inner = inner.empty() ? make_loops(sizes) : inner;
    }
    return kernel_.form == KernelForm::reduce && varies_with == kernel_.set_of(kernel_.outer) &&
           has_sizes(kernel_.inner) && ++shared_reductions_ <= kMaxSharedReductions;
  }

  // Short, and needed once for each position of the loops around it.
  bool suits_own_loop(LoopSet varies_with, const Dims& sizes) const {
    return kernel_.form == KernelForm::reduce && !in_own_loop_ && varies_with == nest_ && sizes.size() == 1 &&
           sizes[0] <= kLongestOwnLoop && loop_count_ < kMaxLoops;
  }

  const Expression& expression_;
  const std::vector<bool>& stored_;
  const size_t root_;
  Kernel kernel_;

  std::map<std::pair<size_t, Affine>, ValueId> known_;
  std::map<std::tuple<Affine, int64_t, int64_t>, ValueId> digits_;
  std::map<size_t, int64_t> costs_;
  std::map<size_t, int64_t> repeated_costs_;
  int64_t cost_ = 0;

  LoopSet nest_ = 0;  // the loops around the value that is being lowered
  bool in_own_loop_ = false;
  int loop_count_ = 0;
  int shared_reductions_ = 0;
};

}  // namespace

Lowered lower(const Expression& expression, const std::vector<bool>& stored, size_t root) {
  return Lowering(expression, stored, root).run();
}

}  // namespace cupola::array
