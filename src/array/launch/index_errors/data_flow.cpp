#include "array/launch/index_errors/data_flow.h"

namespace cupola::array {
namespace {

RecordedFlow* notes_of(const Step& step) { return static_cast<RecordedFlow*>(step.array_work.get()); }

void follow_array_step(const RecordedFlow& recorded) {
  std::vector<std::shared_ptr<IndexCheck>> checks;
  for (const RecordedFlow::Check& check : recorded.checks) checks.push_back(check.latest);
  for (const DataFlow& flow : recorded.flows) flow.commit(flow.prepare(checks));
}

// A user's kernel or a copy: all that it writes may depend on all that it takes.
void follow_other_step(const Step& step) {
  DataFlow flow{.written = Region::whole(), .effect = DataFlow::Effect::changes};
  for (const HeldBuffer& held : step.buffers) {
    auto* memory = static_cast<Memory*>(held.buffer->watcher());
    if (memory != nullptr && !memory->taints.empty()) flow.reads.push_back({memory, Region::whole()});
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

Taints DataFlow::prepare(std::span<const std::shared_ptr<IndexCheck>> checks_of_step) const {
  Taints taints;
  for (const Read& read : reads) taints.inherit(read.memory->taints, read.region, written);
  for (const size_t own : checks)
    taints.add(checks_of_step[own], checks_of_step[own]->spoils_output ? written : Region());
  target->taints.make_room_for(taints);
  return taints;
}

void DataFlow::commit(const Taints& prepared) const noexcept {
  if (effect == Effect::creates) target->taints.clear();
  if (effect == Effect::overwrites) target->taints.note_overwritten(written);
  target->taints.merge(prepared);
}

std::map<const Node*, Region> regions_read_by(const Node& node) {
  std::map<const Node*, Region> regions = {{&node, {}}};
  for (std::vector<const Node*> readers = {&node}; !readers.empty();) {
    const Node& reader = *readers.back();
    readers.pop_back();
    for (size_t i = reader.is<ops::Write>() ? 1 : 0; i < reader.operands().size(); ++i) {
      const auto& [source, layout] = reader.operands()[i];
      const auto [entry, is_new] = regions.try_emplace(source.get());
      if (!source->is_pending()) {
        const bool is_indexed = reader.is<ops::Gather>() && i == 0;
        entry->second.add(is_indexed ? Region::of(*source) : Region::of(*source, layout));
      } else if (is_new) {
        readers.push_back(source.get());
      }
    }
  }
  return regions;
}

// A replay that is queued behind an unfinished one shares its verdict, since both write to the same slot.
void open_checks(std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (step.array_work == nullptr) continue;
    for (auto& [slot, latest] : notes_of(step)->checks) {
      if (latest != nullptr) latest->update();
      if (latest == nullptr || !latest->is_open()) latest = std::make_shared<IndexCheck>(slot);
      slot->has_launch_under_way = true;
    }
  }
}

void note_queued(std::span<const Step> steps, const std::shared_ptr<LaunchEnd>& end) noexcept {
  for (const Step& step : steps) {
    if (step.array_work == nullptr) continue;
    for (const auto& [slot, latest] : notes_of(step)->checks) {
      slot->has_launch_under_way = false;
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
