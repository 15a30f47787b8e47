#pragma once

#include <functional>
#include <memory>

#include "backend/fault_latch.h"
#include "backend/queue.h"

namespace cupola::host {

std::unique_ptr<backend::Queue> create_queue(std::shared_ptr<backend::FaultLatch> faults);
std::unique_ptr<backend::Event> create_event(bool timed);
std::unique_ptr<backend::Graph> create_graph(std::span<const backend::GraphNode> nodes);

// Runs `chore` after the work that is on `queue` now, even if the device faults. It must not throw.
void run_in_order(backend::Queue& queue, std::function<void()> chore);

}  // namespace cupola::host
