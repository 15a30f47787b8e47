#include "array/launch/data_flow.h"

namespace cupola::array {
namespace {

RecordedFlow* notes_of(const Step& step) { return static_cast<RecordedFlow*>(step.array_notes.get()); }

void follow_array_step(const RecordedFlow& recorded) {
  std::vector<std::shared_ptr<IndexCheck>> checks;
  for (const RecordedFlow::Check& check : recorded.checks) checks.push_back(check.latest);
  recorded.flow.commit(recorded.flow.prepare(checks));
}

// A user's kernel or a copy: all that it writes may depend on all that it takes.
void follow_other_step(const Step& step) {
  DataFlow flow{.written = Region::whole(), .effect = DataFlow::Effect::changes};
  for (const HeldBuffer& held : step.buffers) {
    auto* memory = static_cast<Memory*>(held.buffer->watcher());
    if (memory != nullptr && !memory->doubts.empty()) flow.reads.push_back({memory, Region::whole()});
  }
  if (flow.reads.empty()) return;
  for (const auto& [buffer, access] : step.buffers) {
    if (access != CUPOLA_ACCESS_WRITE || &buffer->device() != &flow.reads[0].memory->device()) continue;
    flow.target = &Memory::of(*buffer);
    flow.target->is_exposed = true;  // which it was, if no array had been made over it before
    flow.commit(flow.prepare({}));
  }
}

}  // namespace

Doubts DataFlow::prepare(std::span<const std::shared_ptr<IndexCheck>> own_checks) const {
  Doubts doubts;
  for (const Read& read : reads) doubts.inherit(read.memory->doubts, read.region, written);
  for (const std::shared_ptr<IndexCheck>& check : own_checks)
    doubts.add(check, check->spoils_output ? written : Region());
  target->doubts.make_room_for(doubts);
  return doubts;
}

void DataFlow::commit(const Doubts& prepared) const noexcept {
  if (effect == Effect::creates) target->doubts.clear();
  if (effect == Effect::overwrites) target->doubts.note_overwritten(written);
  target->doubts.merge(prepared);
}

// A replay that is queued behind an unfinished one shares its verdict, since both write to the same slot.
void open_checks(std::span<const Step> steps, const std::shared_ptr<LaunchEnd>& end) {
  for (const Step& step : steps) {
    if (!step.checks_indices) continue;
    for (auto& [slot, latest] : notes_of(step)->checks) {
      if (latest != nullptr) latest->update();
      if (latest == nullptr || !latest->is_open()) latest = std::make_shared<IndexCheck>(slot);
      if (end != nullptr) slot->latest_launch = end;
      slot->has_unseen_launches |= end == nullptr;
    }
  }
}

void follow_replay(std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (const RecordedFlow* recorded = notes_of(step)) {
      follow_array_step(*recorded);
    } else if (step.command) {
      follow_other_step(step);
    }
  }
}

}  // namespace cupola::array
