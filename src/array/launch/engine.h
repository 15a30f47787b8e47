#pragma once

#include "array/launch/counters.h"
#include "array/launch/index_checks.h"
#include "array/launch/inputs.h"
#include "array/launch/program.h"
#include "base/callback_pause.h"

namespace cupola::array {

// The state that one device's arrays share, behind one lock.
struct Engine : Immovable {
  explicit Engine(Device& device) : report_slots(device) {}

  class Lock : Immovable {
   public:
    explicit Lock(Device& device) : engine(device.guest<Engine>()), lock_(engine.mutex) {}
    Engine& engine;

   private:
    const CallbackPause pause_;
    const std::scoped_lock<std::mutex> lock_;
  };

  std::mutex mutex;
  Programs programs;
  ReportSlots report_slots;
  Counters counters;
  Inputs inputs;

  // The pending results that fusion scopes have let read shared memory.
  std::vector<std::weak_ptr<Node>> readers_of_shared;

  // Kept for their storage.
  Expression expression;
  std::vector<std::byte> params;
};

// Adds to a list of pending nodes, and now and then drops those that are gone.
template <class Entry, class NodeOf>
void add_pending(std::vector<Entry>& list, Entry entry, const NodeOf& node_of) {
  if (list.size() == list.capacity()) {
    std::erase_if(list, [&](const Entry& other) { return node_of(other).expired(); });
    list.reserve(2 * list.size());
  }
  list.push_back(std::move(entry));
}

}  // namespace cupola::array
