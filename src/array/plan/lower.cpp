#include "array/plan/lower.h"

#include <algorithm>

#include "array/plan/compose.h"
#include "base/overloaded.h"

namespace cupola::array {
namespace {

// Costs count loads and operations.
constexpr int64_t kReduceCost = 16;
// What a kernel may spend on computing one term again for other views of it.
constexpr int64_t kMaxRepeatedCost = 12;

// Work counts additions. This much for each element hides behind the loads of a kernel that streams memory.
constexpr int64_t kHiddenWork = 8;
// A value that varies with no loop is computed once for all of a thread's elements.
constexpr int64_t kHiddenScalarWork = 64;
// In the time of one more launch, a GPU and a host's core do about this much work.
constexpr int64_t kGpuLaunchWork = int64_t{1} << 25;
constexpr int64_t kHostLaunchWork = int64_t{1} << 20;
// A broadcast that repeats each element fewer times is cheaper than a store and a load.
constexpr int64_t kFewestRepeats = 8;

constexpr int64_t kLongestOwnLoop = 32;
constexpr int kMaxSharedReductions = 8;
constexpr int kMaxLoops = 64;

Layout leading_axes(const Layout& layout, size_t rank) {
  return {Dims(layout.shape.first(rank)), Dims(layout.strides.first(rank)), layout.offset};
}

class Lowering {
 public:
  Lowering(const Expression& expression, const Target& target, const std::vector<bool>& stored,
           std::span<const size_t> results, const Window& window)
      : expression_(expression),
        target_(target),
        stored_(stored),
        results_(results),
        window_(window),
        first_result_(expression.node(results[0])) {}

  Lowered run() {
    window_loops_ = make_loops(window_.shape);
    std::ranges::copy_if(window_loops_, std::back_inserter(kernel_.outer),
                         [](ValueId loop) { return loop != kNoValue; });
    nest_ = kernel_.set_of(kernel_.outer);
    const Dims strides = Layout::contiguous(first_result_.shape).strides;
    own_position_ = along(window_loops_, strides);
    for (size_t axis = 0; axis < strides.size(); ++axis)
      own_position_.offset += window_.start[axis] * strides[axis];

    for (const size_t term : results_) {
      Value store{
          .kind = ValueKind::store, .type = expression_.node(term).type, .term = term, .at = own_position_};
      if (first_result_.is<ops::Write>()) {
        lower_write(term, store);
      } else {
        store.inputs = {compute(term, own_position_)};
        known_.emplace(std::pair(term, own_position_), store.inputs[0]);
      }
      kernel_.stores.push_back(add(std::move(store)));
    }
    return {std::move(kernel_), cost_, std::move(costs_)};
  }

 private:
  void lower_write(size_t term, Value& store) {
    const Node& node = expression_.node(term);
    store.term = expression_[term].inputs[0];
    store.misalignment = expression_.node(store.term).address % Expression::kVectorBytes;
    store.combiner = node.as<ops::Write>().combiner;
    store.inputs = {operand(term, 1, own_position_)};
    store.at = locate(own_position_, node.operands()[0].layout);
    std::ranges::copy(add_indices(term, own_position_, store.at), std::back_inserter(store.inputs));
  }

  // A scan or a product decides how threads divide the work. So a kernel has at most one, and what follows
  // it, its epilogue, must keep each element in its place.
  void take_form(KernelForm form, size_t term, const Affine& position) {
    const Dims& shape = expression_.node(term).shape;
    if (kernel_.form != KernelForm::map || shape != first_result_.shape || shape != window_.shape ||
        position != own_position_)
      throw MustStore{term};
    kernel_.form = form;
    cost_ += kReduceCost;
  }

  ValueId scan(size_t term, const ops::Scan& attributes, const Affine& position) {
    take_form(KernelForm::scan, term, position);
    kernel_.inner = {window_loops_[attributes.axis]};
    std::erase(kernel_.outer, window_loops_[attributes.axis]);
    return add({.kind = ValueKind::scan,
                .type = expression_.node(term).type,
                .term = term,
                .inputs = {operand(term, 0, position)},
                .combiner = attributes.combiner,
                .loops = nest_,
                .has_reduce = true});
  }

  ValueId product(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    take_form(KernelForm::matmul, term, position);
    kernel_.inner = {make_loop(node.operands()[0].shape().back())};
    Value value{.kind = ValueKind::product, .type = node.type, .term = term, .has_reduce = true};
    const LoopSet outside = std::exchange(nest_, 0);  // the schedule decides which factors to store
    for (size_t side = 0; side < 2; ++side) {
      std::vector<ValueId> loops = window_loops_;
      loops[loops.size() - 1 - side] = kernel_.inner[0];
      const Layout& layout = node.operands()[side].layout;
      Affine at = along(loops, layout.strides);
      at.offset = layout.offset;
      value.inputs.push_back(value_of(expression_[term].inputs[side], at));
    }
    nest_ = outside;
    const ValueId id = add(std::move(value));
    kernel_.values[id].loops = nest_;
    return id;
  }

  // No kernel chooses between parts at run time: each reads one, and the window is cut until that is so.
  ValueId concat_part(size_t term, const ops::Concat& attributes, const Affine& position) {
    const size_t axis = attributes.axis;
    const std::vector<int64_t>& ends = attributes.ends;
    const Node& node = expression_.node(term);
    const auto linearly = [&](const Layout& layout) {
      return compose(kernel_, position, layout,
                     [&](const Affine&, int64_t, int64_t) -> ValueId { throw MustStore{term}; });
    };
    Layout coordinates{node.shape, Dims::filled(node.shape.size(), 0)};
    coordinates.strides[axis] = 1;
    const Affine coordinate = linearly(coordinates);
    const auto [lowest, highest] = kernel_.bounds(coordinate);

    auto part = static_cast<size_t>(std::ranges::upper_bound(ends, lowest) - ends.begin());
    if (highest < ends.at(part)) {
      const Layout& layout = node.operands()[part].layout;
      const int64_t start = ends[part] - layout.shape[axis];
      return value_of(expression_[term].inputs[part],
                      linearly({node.shape, layout.strides, layout.offset - start * layout.strides[axis]}));
    }

    std::vector<int64_t> sizes;
    for (int64_t start = lowest; start <= highest; start = ends[part++])
      sizes.push_back(std::min(ends[part], highest + 1) - start);
    const auto loop = std::ranges::find(window_loops_, coordinate.summands[0].variable);
    // Only a map can be cut anywhere. And one piece of a write could overwrite what a later one reads.
    if (kernel_.form != KernelForm::map || coordinate.summands.size() > 1 ||
        coordinate.summands[0].coefficient != 1 || loop == window_loops_.end() ||
        first_result_.is<ops::Write>())
      throw MustStore{term};
    throw MustSplit{term, static_cast<size_t>(loop - window_loops_.begin()), std::move(sizes)};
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
    if (value.kind != ValueKind::constant && value.kind != ValueKind::loop) {
      const bool is_computed = value.kind == ValueKind::element || value.kind == ValueKind::random_bits;
      ++cost_;
      work_ += is_computed ? work_of(expression_.node(value.term).operation()) : 1;
    }
    kernel_.values.push_back(std::move(value));
    return kernel_.values.size() - 1;
  }

  Affine locate(const Affine& position, const Layout& layout) {
    return compose(kernel_, position, layout, [&](const Affine& at, int64_t divisor, int64_t extent) {
      const auto [known, is_new] = coordinates_.try_emplace({at, divisor, extent});
      if (is_new)
        known->second = add({.kind = ValueKind::coordinate,
                             .type = Type(CUPOLA_I64),
                             .at = at,
                             .extent = extent,
                             .divisor = divisor});
      return known->second;
    });
  }

  ValueId operand(size_t term, size_t index, const Affine& position) {
    return value_of(expression_[term].inputs[index],
                    locate(position, expression_.node(term).operands()[index].layout));
  }

  // Element `position` of a term.
  ValueId value_of(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    const bool is_loaded = expression_[term].role == Expression::Role::input || stored_[term];
    std::pair key(term, node.is<ops::Constant>() && !is_loaded ? Affine() : position);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    // Another thread stores that element, so the reader needs a later kernel.
    if (std::ranges::count(results_, term) != 0) throw MustStore{term};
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
    if (const auto first = costs_.find(term); first != costs_.end() && !node.operands().empty()) {
      repeated_costs_[term] += first->second;
      if (repeated_costs_[term] > kMaxRepeatedCost) throw MustStore{term};
    }
    const int64_t cost_before = cost_;
    const int64_t work_before = work_;
    const ValueId value = compute(term, position);
    costs_.emplace(term, cost_ - cost_before);
    if (is_wasteful_to_broadcast(node, kernel_[value], work_ - work_before)) throw MustStore{term};
    return value;
  }

  // In `A @ exp(v)`, each row of A would compute all of exp(v) again.
  bool is_wasteful_to_broadcast(const Node& node, const Value& value, int64_t work) const {
    if (value.stage > 0 || work <= (value.loops != 0 ? kHiddenWork : kHiddenScalarWork)) return false;
    const int64_t volume = kernel_.volume(nest_);
    return volume / kFewestRepeats >= node.count() &&
           volume >= (target_.is_gpu ? kGpuLaunchWork : kHostLaunchWork) / work;
  }

  ValueId compute(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    const auto leaf = [&](ValueKind kind, const Affine& at) {
      return add({.kind = kind, .type = node.type, .term = term, .at = at});
    };
    const auto of_operands = [&](ValueKind kind) {
      Value value{.kind = kind, .type = node.type, .term = term};
      for (size_t i = 0; i < node.operands().size(); ++i) value.inputs.push_back(operand(term, i, position));
      const bool is_copy = kind == ValueKind::cast && kernel_[value.inputs[0]].type == node.type;
      return is_copy ? value.inputs[0] : add(std::move(value));
    };
    return std::visit(
        Overloaded{
            [&](const ops::Constant&) { return leaf(ValueKind::constant, {}); },
            [&](const ops::Position&) { return leaf(ValueKind::position, position); },
            [&](const ops::RandomBits&) { return leaf(ValueKind::random_bits, position); },
            [&](const ops::Element&) { return of_operands(ValueKind::element); },
            [&](const ops::Cast&) { return of_operands(ValueKind::cast); },
            [&](const ops::Gather&) { return gather(term, position); },
            [&](const ops::Reduce& attributes) { return reduce(term, attributes.combiner, position); },
            [&](const ops::Scan& attributes) { return scan(term, attributes, position); },
            [&](const ops::Matmul&) { return product(term, position); },
            [&](const ops::Concat& attributes) { return concat_part(term, attributes, position); },
            [&](const ops::Result& attributes) { return result(term, attributes, position); },
            [&](const auto&) -> ValueId { throw MustStore{term}; },
        },
        node.operation());
  }

  ValueId result(size_t term, const ops::Result& attributes, Affine at) {
    const size_t call = expression_[term].inputs[0];
    if (expression_[call].role != Expression::Role::input && !stored_[call]) throw MustStore{call};
    const Type type = expression_.node(term).type;
    at.offset += attributes.offset / static_cast<int64_t>(type.size());
    return add({.kind = ValueKind::load, .type = type, .term = call, .at = std::move(at)});
  }

  // Moves `at` by the indices that are the last operands of a gather or a write.
  std::vector<ValueId> add_indices(size_t term, const Affine& position, Affine& at) {
    const Node& node = expression_.node(term);
    const std::span<const IndexedAxis> axes = indexed_axes(node.operation());
    std::vector<ValueId> indices;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const size_t which = node.operands().size() - axes.size() + axis;
      const ValueId given = operand(term, which, position);
      if (kernel_[given].has_reduce) throw MustStore{expression_[term].inputs[which]};
      const int64_t size = axes[axis].size;
      indices.push_back(add({.kind = ValueKind::index,
                             .type = Type(CUPOLA_I64),
                             .term = term,
                             .inputs = {given},
                             .extent = size,
                             .axis = axis}));
      if (size > 1) at.add(indices.back(), axes[axis].stride);
    }
    return indices;
  }

  ValueId gather(size_t term, const Affine& position) {
    const Node& node = expression_.node(term);
    Affine at = locate(position, node.operands()[0].layout);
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

  ValueId reduce(size_t term, Combiner combiner, const Affine& position) {
    const Node& node = expression_.node(term);
    const Layout& layout = node.operands()[0].layout;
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

    const bool finds_position = combiner == Combiner::argmin || combiner == Combiner::argmax;
    const ValueId id =
        add({.kind = ValueKind::reduce,
             .type = node.type,
             .term = term,
             .at = finds_position ? along(loops, Layout::contiguous(reduced.shape).strides) : Affine(),
             .inputs = {input},
             .combiner = combiner,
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
  const Target& target_;
  const std::vector<bool>& stored_;
  const std::span<const size_t> results_;
  const Window& window_;
  const Node& first_result_;

  FusedKernel kernel_;
  std::vector<ValueId> window_loops_;  // by axis
  Affine own_position_;                // among the elements of each result

  std::map<std::pair<size_t, Affine>, ValueId> known_;
  std::map<std::tuple<Affine, int64_t, int64_t>, ValueId> coordinates_;
  std::map<size_t, int64_t> costs_;
  std::map<size_t, int64_t> repeated_costs_;
  int64_t cost_ = 0;
  int64_t work_ = 0;

  LoopSet nest_ = 0;  // the loops around the value that is being lowered
  bool in_own_loop_ = false;
  int loop_count_ = 0;
  int shared_reductions_ = 0;
};

}  // namespace

Lowered lower(const Expression& expression, const Target& target, const std::vector<bool>& stored,
              std::span<const size_t> results, const Window& window) {
  return Lowering(expression, target, stored, results, window).run();
}

}  // namespace cupola::array
