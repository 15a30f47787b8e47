#include "array/jit/jit.h"

namespace cupola::array {
namespace {

void add_fixed_ranges(const Player& player, std::vector<ByteRange>& ranges) {
  for (const auto& [buffer, access] : player.fixed_buffers())
    ranges.push_back({buffer->address(), buffer->address() + buffer->info().size});
}

}  // namespace

bool Jit::is_bypassed_on(Stream& stream) {
  stream.device().require_usable();
  return stream.is_capturing() || stream.device().is_checking() || !stream.context()->fuses();
}

JitResults Jit::call(Stream& stream, const JitFunction& function, std::span<const JitArgument> arguments) {
  stream.require_running("a call under jit");
  std::shared_ptr<const ByteRanges> known = reached();
  Binding binding(stream, arguments, *known);
  std::vector<double> values;
  std::shared_ptr<Player> player = find(binding, values);
  while (player == nullptr) {
    player = std::make_shared<Player>(stream.device(), record(stream, function, arguments, binding));
    values = *player->formulas().evaluate(binding.reals);
    // Fusion took the arguments to be apart from all that the function reaches by itself. If that has turned
    // out wrong, it is recorded again with those arguments as they are.
    std::vector<ByteRange> ranges(known->all().begin(), known->all().end());
    add_fixed_ranges(*player, ranges);
    known = std::make_shared<ByteRanges>(std::move(ranges));
    const Digest key = std::exchange(binding, Binding(stream, arguments, *known)).key;
    key == binding.key ? add({key, player}) : player.reset();
  }
  return player->play(stream, binding, values);
}

std::shared_ptr<const ByteRanges> Jit::reached() {
  const std::scoped_lock lock(mutex_);
  return reached_;
}

std::shared_ptr<Player> Jit::find(const Binding& binding, std::vector<double>& values) {
  const std::scoped_lock lock(mutex_);
  // Another thread may have added a recording since the binding was made.
  if (std::ranges::any_of(binding.areas,
                          [&](const ByteRange& area) { return reached_->find(area).has_value(); }))
    return nullptr;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    auto evaluated =
        entry->key == binding.key ? entry->player->formulas().evaluate(binding.reals) : std::nullopt;
    if (!evaluated) continue;
    values = std::move(*evaluated);
    entries_.splice(entries_.begin(), entries_, entry);
    return entry->player;
  }
  return nullptr;
}

void Jit::add(Entry entry) {
  std::list<Entry> others = {std::move(entry)};  // and then the one that is dropped, after the lock
  const std::scoped_lock lock(mutex_);
  std::vector<ByteRange> ranges;
  add_fixed_ranges(*others.front().player, ranges);
  for (const Entry& kept : entries_ | std::views::take(CUPOLA_MAX_JIT_RECORDINGS - 1))
    add_fixed_ranges(*kept.player, ranges);
  reached_ = std::make_shared<ByteRanges>(std::move(ranges));
  entries_.splice(entries_.begin(), others);
  if (entries_.size() > CUPOLA_MAX_JIT_RECORDINGS)
    others.splice(others.end(), entries_, std::prev(entries_.end()));
}

}  // namespace cupola::array
