#include "array/launch/operations/writes.h"

#include "array/graph/indexing.h"
#include "array/graph/joining.h"
#include "array/graph/readers.h"
#include "array/graph/reductions.h"
#include "array/launch/operations/duplicates.h"

namespace cupola::array {
namespace {

// Always a new node, which the planner can store if it overlaps the target. As in NumPy, leading axes of size
// 1 may go.
Operand fitted(std::string_view operation, Input value, Type type, const Dims& shape) {
  Operand copy = copy_as(converted(operation, std::move(value), type), type);
  const Dims given = copy.shape();
  while (copy.layout.rank() > shape.size() && copy.shape()[0] == 1)
    copy.layout = without_axis(copy.layout, 0);
  if (auto layout = broadcast(copy.layout, shape)) return copy.viewed(std::move(*layout));
  fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": shape ", to_string(given), " does not broadcast to ",
       to_string(shape));
}

Operand make_write(const Operand& target, Operand value) {
  std::array operands = {target, std::move(value)};
  return make_node(ops::Write{}, target.type(), target.shape(), operands);
}

void write_to(Session& session, const Operand& target, Operand value) {
  session.write(make_write(target, std::move(value)));
}

bool may_have_bad_index(Session& session, const NodePtr& root) {
  Expression& expression = session.engine().expression;
  expression.assign({&root, 1});
  for (size_t term = 0; term < expression.size(); ++term) {
    const Node& node = expression.node(term);
    const std::span<const IndexedAxis> axes = indexed_axes(node.operation());
    const bool is_checked = !axes.empty() && axes[0].label != IndexedAxis::kUnchecked;
    if (node.is_pending() ? is_checked : !Memory::of(node).taints.empty()) return true;
  }
  return false;
}

// Kernels and other libraries read exposed memory without asking, so no value that depends on a bad index may
// get into it. This comes first in a write, because it may drop the lock.
void refuse_bad_indices(Session& session, const Array& target, const Operand& operand) {
  const Node& node = *target.storage().node;
  if (node.is_pending() || !Memory::of(node).is_exposed || session.is_recording() ||
      !may_have_bad_index(session, operand.node))
    return;
  session.evaluate(operand.node);
  session.report_bad_indices(operand);
}

void refuse_bad_indices(Session& session, const Array& target, const Source& source) {
  session.stream().device().require_same(target.storage().device, "the array");
  if (const auto* array = std::get_if<const Array*>(&source))
    refuse_bad_indices(session, target, session.read(**array));
}

// In `x[...] = f(x)` the caller holds f(x), which reads x, and so would have to be stored first. But after
// the write it is x itself, and can become a pending copy of that.
std::shared_ptr<Node> source_to_redefine(Session& session, const Source& source, const Operand& target) {
  const auto* array = std::get_if<const Array*>(&source);
  if (array == nullptr) return nullptr;
  const std::shared_ptr<Node>& node = (*array)->storage().node;
  const bool suits = node->is_pending() && node->type == target.type() && node->shape == target.shape() &&
                     (*array)->layout().has_same_elements(Layout::contiguous(node->shape)) &&
                     !node->reads_shared_memory && !Memory::of(*target.node).is_shared() &&
                     session.is_in_own_capture(*node);
  return suits ? node : nullptr;
}

// In `m[3] += 2 * m[4]` the caller holds the product, which reads m. But it reads nothing that is written,
// and so may stay pending.
const Node* source_apart_from(Session& session, const Source& source, const Operand& target) {
  const auto* array = std::get_if<const Array*>(&source);
  if (array == nullptr) return nullptr;
  const NodePtr& root = (*array)->storage().node;
  const Memory& memory = Memory::of(*target.node);
  if (!root->is_pending() || root->reads_shared_memory || memory.is_shared() || target.node->readers.empty())
    return nullptr;
  Expression& expression = session.engine().expression;
  expression.assign({&root, 1});
  for (size_t term = 0; term < expression.size(); ++term) {
    const Node& reader = expression.node(term);
    for (const auto& [node, layout] : reader.operands()) {
      if (node->is_pending() || &Memory::of(*node) != &memory || layout.count() == 0) continue;
      if (node != target.node || reader.is<ops::Gather>() || !are_disjoint(target.layout, layout))
        return nullptr;
    }
  }
  return root.get();
}

// As in `c[...] = a @ b + c`. A library adds its product to memory in place, and would copy c to any other.
bool adds_product_to(Session& session, const NodePtr& root, const Node& target) {
  Expression& expression = session.engine().expression;
  expression.assign({&root, 1});
  if (!expression.contains(target) || expression[target.term].uses > 1) return false;
  for (size_t term = 0; term < expression.size(); ++term) {
    if (expression.node(term).is<ops::Matmul>())
      return std::ranges::count(expression[term].inputs, target.term) == 0;
  }
  return false;
}

// Whether it is better to build the array anew than to evaluate what reads it, and then write.
bool gains_by_moving(Session& session, const Array& target, const Source& source) {
  constexpr int64_t kFewest = int64_t{1} << 21;  // below which planning the borders costs more than a launch
  constexpr size_t kRoomDivisor = 32;            // since an argument's own memory then lies idle
  const Node& old = *target.storage().node;
  const auto* array = std::get_if<const Array*>(&source);
  const int64_t most = old.count() / 4 * 3;
  Memory& memory = Memory::of(old);
  if (array == nullptr || target.layout().count() <= most || (*array)->storage().node->count() <= most ||
      memory.is_exposed)
    return false;
  // Under jit the planning is done once. A write of all the elements seldom reads any but its own.
  if (const Trace* trace = session.trace()) {
    return trace->may_move(target.storage()) && target.layout().count() < old.count() &&
           old.size_in_bytes() < session.stream().context()->allocator().capacity() / kRoomDivisor &&
           !memory.held_readers().empty();
  }
  return most >= kFewest && !memory.is_in_graph && !session.is_recording() &&
         memory.held_readers() == std::vector{(*array)->storage().node};
}

// In `u[1:-1] += f(u)` the caller holds f(u), which would have to be stored before the write, and then read
// again. Where nothing knows the array's address, it is cheaper to build it anew beside the old memory, which
// f(u) goes on reading. Gives false, with nothing changed, where that does not pay or there is no room.
bool write_by_moving(Session& session, const Array& target, const Operand& value, const Source& source) {
  const NodePtr old = target.storage().node;
  if (!gains_by_moving(session, target, source) || adds_product_to(session, value.node, *old)) return false;
  std::optional<Operand> whole = with_part_replaced(old, target.layout(), value);
  if (!whole) return false;
  if (!whole->layout.is_all_of(whole->node->count())) whole = copy_as(*whole, old->type);
  if (!session.evaluate_if_it_fits(whole->node)) return false;
  session.replace(target.storage(), std::move(*whole));
  if (session.trace() != nullptr && target.storage().home != nullptr)
    target.storage().away_on = session.stream().weak_from_this();
  return true;
}

// `value` has the target's type and shape, and is computed from `source`, or `is_source` itself.
void overwrite(Session& session, const Array& target, Operand value, const Source& source, bool is_source) {
  if (target.layout().count() == 0) return;
  Storage& storage = target.storage();
  if (storage.node->is_pending() && session.is_in_own_capture(*storage.node) &&
      target.layout().is_all_of(storage.node->count())) {
    return session.replace(storage, std::move(value));
  }
  session.evaluate(target);
  if (write_by_moving(session, target, value, source)) return;
  const Operand destination = session.read(target);
  Memory& memory = Memory::of(*destination.node);
  const Node* apart = source_apart_from(session, source, destination);
  std::shared_ptr<Node> redefined =
      is_source && apart == nullptr ? source_to_redefine(session, source, destination) : nullptr;
  if (redefined != nullptr &&
      (std::ranges::count(memory.held_readers(), redefined) == 0 || may_have_bad_index(session, redefined)))
    redefined = nullptr;

  session.evaluate_readers(memory, apart != nullptr ? apart : redefined.get());
  const Operand write = make_write(destination, std::move(value));
  // Nothing may fail once the write is queued.
  Operand written = destination;
  if (redefined != nullptr) make_room_for_reader(destination.node);
  session.write(write, redefined.get());
  if (redefined == nullptr || !redefined->is_pending()) return;
  redefined->was_computed = false;
  redefined->redefine(ops::Cast{}, {&written, 1});
}

}  // namespace

void require_writable(std::string_view operation, const Array& target) {
  if (target.is_read_only())
    fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": the array of shape ", to_string(target.shape()),
         " is read-only");
  if (target.layout().repeats_elements()) {
    fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": the array of shape ", to_string(target.shape()),
         " repeats its elements, and so cannot be written");
  }
}

Input read(Session& session, Source source) {
  if (const auto* parameter = std::get_if<const cupola_arg*>(&source))
    return session.require_trace().read(**parameter);
  const auto* array = std::get_if<const Array*>(&source);
  return array != nullptr ? Input(session.read(**array)) : std::get<Input>(std::move(source));
}

void assign(Session& session, const Array& target, const Source& value) {
  require_writable("assign", target);
  refuse_bad_indices(session, target, value);
  const auto* array = std::get_if<const Array*>(&value);
  // Python ends `x[i] += y` with such an assignment.
  if (array != nullptr && &(*array)->storage() == &target.storage() &&
      (*array)->layout().has_same_elements(target.layout()))
    return;
  overwrite(session, target, fitted("assign", read(session, value), target.type(), target.shape()), value,
            true);
}

void assign_where(Session& session, const Array& target, const Array& mask, const Source& value) {
  constexpr std::string_view kName = "assign_where";
  require_writable(kName, target);
  refuse_bad_indices(session, target, value);
  refuse_bad_indices(session, target, Source(&mask));
  const Operand condition = session.read(mask);
  if (!is_bool(mask.type()))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, kName, ": the mask must be of bool, but is ", describe(condition));
  if (!broadcast(mask.layout(), target.shape())) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, kName, ": a mask of shape ", to_string(mask.shape()),
         " does not broadcast to ", to_string(target.shape()));
  }
  Operand chosen = fitted(kName, read(session, value), target.type(), target.shape());
  overwrite(session, target, apply(CUPOLA_OP_WHERE, condition, std::move(chosen), session.read(target)),
            value, false);
}

void update(Session& session, const OpRef& op, const Array& target, const Source& operand) {
  require_writable(op->name, target);
  refuse_bad_indices(session, target, operand);
  std::array<Input, 2> inputs = {session.read(target), read(session, operand)};
  Operand result = apply(op, std::span<Input>(inputs));
  if (result.shape() != target.shape()) {
    fail(CUPOLA_ERROR_INVALID_VALUE, op->name, ": a result of shape ", to_string(result.shape()),
         " cannot be stored in place in ", to_string(target.shape()));
  }
  if (!keeps_kind(result.type(), target.type())) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, op->name, ": a result of ", describe(result),
         " cannot be stored in place in ", target.type().name());
  }
  overwrite(session, target, cast(std::move(result), target.type()), operand, false);
}

void put(Session& session, const Array& target, int32_t axis, std::span<const Operand> indices,
         const Source& value, PutOptions options) {
  require_writable("put", target);
  refuse_bad_indices(session, target, value);
  for (const Operand& index : indices) refuse_bad_indices(session, target, index);

  Selection selection("put", session.read(target), axis, indices);
  if (options.are_in_range) selection.unchecked();
  Operand values = fitted("put", read(session, value), target.type(), selection.shape());
  if (count_of(selection.shape()) == 0) return;
  session.evaluate(target);
  session.evaluate_readers(Memory::of(*target.storage().node));

  // Threads that share an element all write the last one's value, so their order does not matter.
  bool varies_by_index = false;
  for (size_t i = 0; i < selection.index_shape().size(); ++i) {
    varies_by_index |=
        selection.index_shape()[i] > 1 && values.layout.strides[selection.first_axis() + i] != 0;
  }
  if (varies_by_index && !options.are_alike_or_distinct)
    values = from_winners(selection, values, last_of_each(session, selection, indices));
  session.write(selection.scatter(std::move(values)));
  // Another library would read the target without ever hearing of a bad index.
  if (Memory::of(*target.storage().node).is_shared()) session.report_bad_indices(session.read(target));
}

void move_home(Session& session) {
  for (const std::shared_ptr<Storage>& storage : session.require_trace().arguments) {
    if (storage->node == storage->home) continue;
    const Layout all = Layout::contiguous({storage->home->count()});
    session.evaluate_readers(Memory::of(*storage->home));
    write_to(session, {storage->home, all}, {storage->node, all});
    std::exchange(storage->node, storage->home)->held = false;
    storage->node->held = true;
    storage->away_on.reset();
  }
}

Operand repeated_diff(Session& session, Operand operand, int32_t axis, int64_t order,
                      const std::optional<Operand>& before, const std::optional<Operand>& after) {
  constexpr int64_t kOrdersFused = 4;
  if (order < 0) fail(CUPOLA_ERROR_INVALID_VALUE, "diff: the order cannot be ", order);
  // As in NumPy, an order of 0 leaves the ends out.
  if (order > 0 && (before || after)) operand = with_ends(operand, axis, before, after);
  order = std::min(order, operand.shape()[to_axis("diff", axis, operand.shape())]);
  for (int64_t done = 0; done < order; ++done) {
    if (done > 0 && done % kOrdersFused == 0) session.evaluate_part(operand.node);
    operand = diff(operand, axis);
  }
  return operand;
}

}  // namespace cupola::array
