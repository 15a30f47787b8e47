#include "runtime/variables.h"

#include "params/probe.h"
#include "runtime/buffer_uses.h"
#include "runtime/transfer.h"

namespace cupola {
namespace {

Type element_type(const Param& element) {
  if (element.kind == CUPOLA_PARAM_SCALAR) return Type(element.type);
  if (element.kind == CUPOLA_PARAM_POINTER) return Type(CUPOLA_U64);
  // A size that no opaque type can have is seen as bytes.
  cupola_type id = CUPOLA_U8;
  quietly([&] { id = Type::opaque(element.size, std::min(element.alignment, Type::kMaxAlignment)).id(); });
  return Type(id);
}

}  // namespace

Variables::Variables(std::shared_ptr<Context> context, std::shared_ptr<LoadedProgram> program)
    : context_(std::move(context)),
      program_(std::move(program)),
      names_((*program_)->variables(), "variable") {}

Variables::~Variables() {
  for (const auto& entry : found_) quietly([&] { release<Buffer>(entry.second.slice.buffer); });
}

cupola_slice Variables::slice(std::string_view name) { return find(name).slice; }

std::optional<std::string> Variables::first_writable() {
  for (const NameIndex::Entry& entry : names_.entries()) {
    if (!entry.symbol->refusal.empty() || !is_read_only(find(entry.listed).slice)) return entry.name;
  }
  return std::nullopt;
}

const Variables::Variable& Variables::find(std::string_view name) {
  context_->device().require_usable();
  const NameIndex::Entry* entry = names_.find(name);
  const backend::Symbol symbol = entry != nullptr ? *entry->symbol : backend::Symbol{std::string(name)};
  if (!symbol.refusal.empty())
    fail(CUPOLA_ERROR_NOT_FOUND, "module cannot give the variable ", quote(name), ": ", symbol.refusal);

  const std::scoped_lock lock(mutex_);
  if (const auto known = found_.find(symbol.linkage_name); known != found_.end()) return known->second;
  const auto place = (*program_)->variable(symbol.linkage_name);
  if (!place) names_.refuse_unknown(name);

  // The node is made first, so that the handle has an owner as soon as it exists.
  std::map<std::string, Variable> added;
  Variable& variable = added[symbol.linkage_name];
  variable = describe(entry != nullptr ? entry->name : symbol.linkage_name, symbol, *place);
  found_.merge(added);
  if (!is_read_only(variable.slice)) {
    variable.older_writable = newest_writable_;
    newest_writable_ = &variable;
  }
  return variable;
}

Variables::Variable Variables::describe(const std::string& name, const backend::Symbol& symbol,
                                        const backend::Variable& place) const {
  Variable variable{
      .name = name, .element = {.text = count_of(place.size, "byte"), .size = place.size}, .count = 1};
  bool read_only = false;
  const auto probed = params_from_probe(symbol.probe);
  if (probed && probed->size() == 2 && probed->front().size != 0 && place.size % probed->front().size == 0) {
    variable.element = probed->front();
    variable.count = place.size / variable.element.size;
    read_only = probed->back().points_to_const;
  }
  const Type type = element_type(variable.element);
  variable.buffer =
      Buffer::view(context_, program_, place.address, type, type.count_in(place.size), read_only);
  variable.slice = variable.buffer->whole(publish(variable.buffer));
  return variable;
}

void Variables::set(Stream& stream, std::string_view name, std::span<const cupola_arg> args) {
  stream.require_running("setting a variable");
  stream.device().require_same(context_->device(), "the module");
  const Variable& variable = find(name);
  if (is_read_only(variable.slice))
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "the variable ", variable.name, " is const");

  BufferUses uses(stream);
  const std::vector<std::byte> bytes =
      marshal_variable(variable.name, variable.element, variable.count, args, uses);
  std::vector<HeldBuffer> buffers = uses.hold();

  const CallbackPause pause;
  std::shared_ptr<const Bindings> previous;  // its buffers are released after the lock is dropped
  const std::scoped_lock lock(mutex_);
  auto bindings = std::make_shared<Bindings>(*bindings_);
  bindings->erase(&variable);
  if (!buffers.empty()) bindings->emplace(&variable, std::move(buffers));
  upload(stream, variable.slice, bytes);
  has_bound_buffers_ = !bindings->empty();
  previous = std::exchange(bindings_, std::move(bindings));
}

void Variables::access_watched(Stream& stream) const {
  for (const Variable* each = newest_writable_; each != nullptr; each = each->older_writable) {
    if (each->buffer->watcher() != nullptr) each->buffer->access(stream, CUPOLA_ACCESS_WRITE);
  }
}

void Variables::add_watched_to(std::vector<HeldBuffer>& buffers) const {
  for (const Variable* each = newest_writable_; each != nullptr; each = each->older_writable) {
    if (each->buffer->watcher() != nullptr) buffers.push_back({each->buffer, CUPOLA_ACCESS_WRITE});
  }
}

void Variables::access_bound_buffers(Stream& stream) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Bindings> bindings = bindings_;
  lock.unlock();
  for (const auto& [variable, buffers] : *bindings) {
    for (const HeldBuffer& held : buffers) held.buffer->access(stream, held.access);
  }
}

}  // namespace cupola
