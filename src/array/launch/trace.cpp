#include "array/launch/trace.h"

#include "array/launch/array.h"
#include "array/launch/counters.h"
#include "array/launch/memory.h"

namespace cupola::array {
namespace {

// A user's kernel may get a placeholder's address in any bytes, so it must not look like anything else there.
// No memory is at these addresses, and as doubles they are signalling NaNs, which no arithmetic gives.
constexpr backend::Address kFirstPlaceholder = 0x7FF4'0000'0000'0000;
constexpr backend::Address kPlaceholderBytes = uint64_t{1} << 50;

backend::Address end_of(const Buffer& buffer) { return buffer.address() + buffer.info().size; }

}  // namespace

Trace::Trace(const std::shared_ptr<Capture>& capture, ReportSlots& report_slots)
    : capture_(capture), report_slots_(report_slots) {}

std::shared_ptr<Buffer> Trace::allocate(Stream& stream, size_t size) {
  // The gap keeps a pointer to the end of one from being taken for the start of the next.
  const backend::Address address = placeholders_.empty() ? kFirstPlaceholder
                                                         : align_up(end_of(*placeholders_.back().buffer) + 1,
                                                                    backend::kAllocationAlignment);
  if (!range_fits(address - kFirstPlaceholder, size, kPlaceholderBytes))
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "a function under jit may make arrays of at most 2^50 bytes in all");
  if (in_use_.size() >= next_look_) note_dropped();
  const auto buffer = Buffer::placeholder(stream.context(), address, size);
  Memory& memory = Memory::of(*buffer);
  memory.computed_by = capture_.lock();
  memory.is_in_graph = true;
  placeholders_.push_back({buffer});
  in_use_.push_back(placeholders_.size() - 1);
  return buffer;
}

void Trace::note_dropped() {
  const size_t steps = capture_.lock()->size();
  std::erase_if(in_use_, [&](size_t index) {
    const Memory& memory = Memory::of(*placeholders_[index].buffer);
    if (memory.has_nodes() || !memory.has_had_nodes()) return false;
    placeholders_[index].dropped_after = steps;
    return true;
  });
  next_look_ = in_use_.size() + in_use_.size() / 8 + 1;
}

std::optional<size_t> Trace::placeholder_at(backend::Address address) const {
  if (address - kFirstPlaceholder > kPlaceholderBytes) return std::nullopt;
  const auto found = std::ranges::lower_bound(placeholders_, address, {},
                                              [](const Placeholder& each) { return end_of(*each.buffer); });
  if (found == placeholders_.end() || found->buffer->address() > address) return std::nullopt;
  return found - placeholders_.begin();
}

const std::shared_ptr<Buffer>& Trace::counters(Stream& stream) {
  if (counters_ != nullptr) return counters_;
  auto buffer = allocate(stream, Counters::kBytes);
  stream.append({.command = backend::Fill{.destination = buffer->address(),
                                          .count = Counters::kBytes / sizeof(uint32_t),
                                          .width = sizeof(uint32_t)},
                 .buffers = {{buffer, CUPOLA_ACCESS_WRITE}}});
  return counters_ = std::move(buffer);
}

std::shared_ptr<ReportSlot> Trace::report_slot(const IndexedAxis& axis, bool is_for_write) {
  std::shared_ptr<ReportSlot>& slot = slots_[{axis.size, axis.label, is_for_write}];
  if (slot == nullptr) slot = std::make_shared<ReportSlot>(report_slots_, axis, is_for_write);
  return slot;
}

std::vector<std::shared_ptr<ReportSlot>> Trace::report_slots() const {
  std::vector<std::shared_ptr<ReportSlot>> all;
  for (const auto& [key, slot] : slots_) {
    if (slot != nullptr) all.push_back(slot);
  }
  return all;
}

bool Trace::may_move(const Storage& storage) const {
  const std::optional<size_t> own = placeholder_at(storage.node->buffer->address());
  return own && placeholders_[*own].buffer == storage.node->buffer &&
         (*own >= argument_areas || storage.home != nullptr);
}

cupola_arg Trace::to_arg(Formulas::Id formula) const {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_JIT_PARAMETER, formulas[formula].type);
  arg.value.words[0] = id_;
  arg.value.words[1] = formula;
  return arg;
}

Formulas::Id Trace::formula_of(const cupola_arg& parameter) const {
  if (parameter.value.words[0] != id_ || parameter.value.words[1] >= formulas.size())
    refuse_stray_parameter();
  return static_cast<Formulas::Id>(parameter.value.words[1]);
}

Operand Trace::read(const cupola_arg& parameter) const {
  const Formulas::Id formula = formula_of(parameter);
  const auto [value, given] = formulas[formula];
  const Type type(given != CUPOLA_TYPE_NONE ? given : CUPOLA_F64);
  return make_node(ops::Constant{{cast_number(value, type)}, {formula}, {given == CUPOLA_TYPE_NONE}}, type,
                   {});
}

void refuse_stray_parameter() {
  fail(CUPOLA_ERROR_INVALID_STATE, "a parameter of jit is used outside its function, or on another stream");
}

void refuse_leftover_of_jit() {
  fail(CUPOLA_ERROR_INVALID_STATE,
       "the array is from inside a function under jit, and has no value elsewhere; return it from the "
       "function");
}

}  // namespace cupola::array
