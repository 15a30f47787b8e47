#include "array/source/writer.h"

#include <bit>

#include "array/source/functions.h"
#include "array/source/items.h"
#include "types/device_code.h"

namespace cupola::array {
namespace {

template <class Key>
size_t number_in(std::map<Key, size_t>& numbers, const Key& key) {
  return numbers.emplace(key, numbers.size()).first->second;
}

}  // namespace

Writer::Writer(const Expression& expression, const PlannedKernel& planned, bool is_batched)
    : expression_(expression),
      kernel_(planned.kernel),
      schedule_(planned.schedule),
      is_batched_(is_batched),
      scope_{std::vector<std::string>(kernel_.values.size())} {
  for (const Value& value : kernel_.values) {
    if (needs_types_header(value.type) || value.type.id() == CUPOLA_TF32)
      include(value.type.is_complex() ? "complex" : "narrow");
  }
}

void Writer::block(const std::string& header, const Action& inside) {
  line(header, header.empty() ? "{" : " {");
  Scope outside = scope_;
  ++depth_;
  inside();
  --depth_;
  scope_ = std::move(outside);
  line('}');
}

std::string Writer::declare(const std::string& name, const std::string& text) {
  line("const Index ", name, " = ", text, ';');
  return name;
}

std::string Writer::size(const std::string& name, int64_t value) {
  return params_.add("Index", schedule_.wide_index ? 8 : 4, name, static_cast<uint64_t>(value));
}

std::string Writer::scratch(const std::string& type, const std::string& name, size_t offset) {
  const Patch patch{.source = Patch::Source::scratch, .displacement = static_cast<int64_t>(offset)};
  return concat("static_cast<", type, "*>(", params_.add("void*", sizeof(void*), name, patch), ')');
}

std::string Writer::quotient(const std::string& dividend, const std::string& name, int64_t divisor) {
  const size_t bytes = schedule_.wide_index ? 8 : 4;
  const auto by = static_cast<uint64_t>(divisor);
  const auto shift = static_cast<uint64_t>(std::bit_width(by - 1));
  const auto magic = static_cast<uint64_t>(
      (static_cast<unsigned __int128>((uint64_t{1} << shift) - by) << (8 * bytes)) / by + 1);
  const std::string multiplier = params_.add(bytes == 8 ? "u64" : "unsigned", bytes, name + "_magic", magic);
  return concat("divide(", dividend, ", ", multiplier, ", ",
                params_.add("int", sizeof(int), name + "_shift", shift), ')');
}

std::string Writer::loop_name(ValueId loop) { return concat('i', number_in(loop_numbers_, loop)); }

void Writer::bind(ValueId loop, const std::string& text) {
  for (ValueId id = 0; id < kernel_.values.size(); ++id) {
    if ((kernel_[id].loops & kernel_[loop].loops) != 0) scope_.names[id].clear();
  }
  scope_.names[loop] = text;
  scope_.bound |= kernel_[loop].loops;
}

void Writer::decode(const std::string& position, const std::vector<ValueId>& loops, int64_t lanes) {
  std::string rest = position;
  for (size_t i = loops.size(); i-- > 0; lanes = 1) {
    const std::string name = loop_name(loops[i]);
    std::string counter = rest;
    if (i > 0) {
      const int64_t steps = kernel_[loops[i]].extent / lanes;
      const std::string above = declare("above_" + name, quotient(rest, name, steps));
      counter = concat(rest, " - ", above, " * ", size(name + "_steps", steps));
      rest = above;
    }
    bind(loops[i], declare(name, lanes > 1 ? concat('(', counter, ") * ", lanes) : counter));
  }
}

std::string Writer::name_for(std::string_view prefix, ValueId id) {
  return concat(prefix, number_in(value_numbers_, id));
}

std::string Writer::value(ValueId id) {
  if (scope_.names[id].empty()) {
    if (kernel_[id].kind == ValueKind::reduce) {
      write_own_loop(*this, id);
    } else {
      const auto fetched = scope_.fetched.find(id);
      define(id, fetched != scope_.fetched.end() ? fetched->second : compute(id));
    }
  }
  return scope_.names[id];
}

void Writer::define(ValueId id, const std::string& text) {
  const bool is_variable = kernel_[id].kind == ValueKind::coordinate || kernel_[id].kind == ValueKind::index;
  scope_.names[id] = name_for("v", id);
  line("const ", is_variable ? "Index" : device_name(kernel_[id].type), ' ', scope_.names[id], " = ", text,
       ';');
}

void Writer::hoist(const std::vector<ValueId>& roots, LoopSet varying) {
  std::set<ValueId> seen;
  const std::function<void(ValueId)> visit = [&](ValueId id) {
    const Value& needed = kernel_[id];
    if (has(id) || needed.kind == ValueKind::loop || !seen.insert(id).second) return;
    if ((needed.loops & (varying | ~scope_.bound)) == 0 && needed.kind != ValueKind::store) {
      value(id);
      return;
    }
    for (const ValueId input : needed.inputs) visit(input);
    for (const Summand& summand : needed.at.summands) visit(summand.variable);
  };
  for (const ValueId root : roots) visit(root);
}

// Without the offset. Accesses with the same strides share them, and so the compiler shares the arithmetic.
std::string Writer::offset(const Affine& at) {
  std::vector<std::string> parts;
  for (const auto& [variable, coefficient] : at.summands) {
    std::string part = value(variable);
    if (coefficient != 1)
      part += " * " +
              size(concat("stride", number_in(stride_numbers_, at.summands), '_', parts.size()), coefficient);
    parts.push_back(std::move(part));
  }
  return parts.empty() ? "0" : join(parts, " + ");
}

std::string Writer::position(ValueId id) {
  const std::string moved = offset(kernel_[id].at);
  return concat(size(name_for("start", id), kernel_[id].at.offset), " + (", moved, ')');
}

std::string Writer::address(ValueId id) {
  const std::string moved = offset(kernel_[id].at);
  return concat(pointer(id), " + (", moved, ')');
}

std::string Writer::pointer(ValueId id) {
  const Value& access = kernel_[id];
  const bool is_load = access.kind == ValueKind::load;
  const Patch patch{Patch::Source::address, access.term,
                    access.at.offset * static_cast<int64_t>(access.type.size())};
  return params_.add(concat(is_load ? "const " : "", memory_type(access.type), '*'), sizeof(void*),
                     name_for(is_load ? "in" : "out", id), patch);
}

std::string Writer::fetch(ValueId id, int64_t lanes, const std::string& count, bool early) {
  const Value& access = kernel_[id];
  if (access.kind == ValueKind::random_bits) {
    include("random");
    const std::string seed =
        params_.add("u64", sizeof(uint64_t), name_for("seed", id), Patch{Patch::Source::bits, access.term});
    return concat("random_pack<", device_name(access.type), ", ", lanes, ">(", seed, ", ", position(id),
                  lanes > 1 ? ")" : ")[0]");
  }
  const std::string_view how = early && access.term != kernel_.store().term ? "kEarly" : "kPlain";
  if (lanes == 1) return concat("load<", how, ">(", address(id), ')');
  return concat("load_pack<", how, ", ", lanes, ">(", address(id), count.empty() ? "" : ", ", count, ')');
}

std::string Writer::compute(ValueId id) {
  const Value& wanted = kernel_[id];
  switch (wanted.kind) {
    case ValueKind::coordinate: {
      const std::string name = name_for("coordinate", id);
      const std::string whole =
          declare(name + "_whole", quotient(position(id), name + "_below", wanted.divisor));
      const std::string above = quotient(whole, name, wanted.extent);
      return concat(whole, " - ", above, " * ", size(name + "_extent", wanted.extent));
    }
    case ValueKind::index: {
      std::string text = "wrap_index(" + value(wanted.inputs[0]);
      text += ", " + size(name_for("size", id), wanted.extent);
      if (indexed_axes(expression_.node(wanted.term).operation())[wanted.axis].label !=
          IndexedAxis::kUnchecked) {
        text +=
            ", " + params_.add("i64*", sizeof(void*), name_for("report", id),
                               Patch{Patch::Source::report, wanted.term, static_cast<int64_t>(wanted.axis)});
      }
      return text + ')';
    }
    case ValueKind::constant:
      return params_.add(device_name(wanted.type.part()), wanted.type.part().size(), name_for("constant", id),
                         Patch{Patch::Source::bits, wanted.term});
    case ValueKind::position: return position(id);
    case ValueKind::load:
    case ValueKind::random_bits: return fetch(id);
    case ValueKind::element: return call(wanted);
    case ValueKind::cast:
      return conversion(value(wanted.inputs[0]), kernel_[wanted.inputs[0]].type, wanted.type);
    case ValueKind::checked:
      for (const ValueId input : wanted.inputs) value(input);
      return value(wanted.inputs[0]);
    default: throw std::logic_error("a generated kernel uses a loop outside it");
  }
}

// A hundred copies of a function such as sin would take a GPU's compiler many seconds.
bool Writer::inlines(const ElementOp& op) const {
  constexpr int64_t kMostCopies = 32;
  const bool may_be_long =
      op.typing == Typing::floating || op.typing == Typing::counting || op.typing == Typing::fixed;
  if (!may_be_long || &op == built_in_op(CUPOLA_OP_SQUARE).get()) return true;
  const int64_t uses = std::ranges::count_if(kernel_.values, [&](const Value& value) {
    return value.kind == ValueKind::element &&
           expression_.node(value.term).as<ops::Element>().op->identity == op.identity;
  });
  return uses * schedule_.thread_tile.items * schedule_.thread_tile.lanes <= kMostCopies;
}

std::string Writer::call(const Value& element) {
  const ElementOp& op = *expression_.node(element.term).as<ops::Element>().op;
  std::vector<std::string> arguments;
  for (const ValueId input : element.inputs) arguments.push_back(value(input));

  const bool is_own = op.typing == Typing::fixed;
  const auto [entry, is_new] =
      functions_.try_emplace(op.identity, concat(is_own ? "own" : op.name, '_', functions_.size()));
  if (is_new && is_own)
    own_definitions_ +=
        concat("// ", plain_name(op), '\n', define_op(op, entry->second, op.body, inlines(op)));
  if (is_new && !is_own) built_in_definitions_ += define_op(op, entry->second, op.body, inlines(op));

  const std::string type_argument =
      is_own ? "" : concat('<', working_type(kernel_[element.inputs.back()].type), '>');
  return conversion(concat(entry->second, type_argument, '(', join(arguments), ')'), widened(element.type),
                    element.type);
}

std::string Writer::may_store(ValueId store, std::string condition) {
  for (const ValueId index : kernel_[store].inputs) {
    if (kernel_[index].kind != ValueKind::index) continue;
    value(index);  // which reports it
    const std::string given = value(kernel_[index].inputs[0]);
    condition += concat(condition.empty() ? "" : " && ", "is_in_range(", given, ", ",
                        size(name_for("size", index), kernel_[index].extent), ')');
  }
  return condition.empty() ? "" : concat("if (", condition, ") ");
}

void Writer::store(ValueId store, const std::string& condition) {
  const std::string stored = value(kernel_[store].inputs[0]);
  const std::string test = may_store(store, condition);
  const Combiner combiner = kernel_[store].combiner;
  const bool is_binned = schedule_.method == Method::bins;
  const std::string place = is_binned ? concat("bins + (", offset(kernel_[store].at), ')') : address(store);
  if (combiner == Combiner::none) return line(test, "*(", place, ") = ", stored, ';');
  line(test, combining_function(combiner, is_binned), '(', place, ", ", stored, ");");
}

std::string Writer::combining_function(Combiner combiner, bool is_in_shared_memory) {
  include("combine");
  if (combiner == Combiner::sum) return is_in_shared_memory ? "add_into_shared" : "add_into";
  return combiner == Combiner::max ? "extreme_into<true>" : "extreme_into<false>";
}

// No store comes between two loads, which a compiler could not move past it.
void Writer::store_all(const std::string& condition) {
  for (const ValueId each : kernel_.stores) value(kernel_[each].inputs[0]);
  for (const ValueId each : kernel_.stores) store(each, condition);
}

std::string Writer::reducer(ValueId id) {
  include("reduce");
  const Value& reduce = kernel_[id];
  const std::string type = device_name(kernel_[reduce.inputs[0]].type);
  const std::string_view largest =
      reduce.combiner == Combiner::max || reduce.combiner == Combiner::argmax ? "true" : "false";
  if (reduce.finds_position()) return concat("Position<", type, ", ", largest, ", Index>");
  if (reduce.combiner == Combiner::sum || reduce.combiner == Combiner::prod)
    return concat(reduce.combiner == Combiner::sum ? "Sum<" : "Prod<", type, '>');
  return concat("Extreme<", type, ", ", largest, '>');
}

std::string Writer::state(ValueId id) {
  const std::string element = value(kernel_[id].inputs[0]);
  return kernel_[id].finds_position() ? concat('{', element, ", ", offset(kernel_[id].at), '}') : element;
}

void Writer::define_from_state(ValueId id, const std::string& text) {
  define(id, kernel_[id].finds_position() ? text + ".position" : text);
}

Writer::Result Writer::finish() const {
  Params::Packed params = params_.pack();
  std::string declarations = concat("using Index = ", schedule_.wide_index ? "i64" : "int", ";\n\n",
                                    params.declaration, '\n', built_in_definitions_);
  return {includes_, own_definitions_, std::move(declarations), body_, std::move(params)};
}

}  // namespace cupola::array
