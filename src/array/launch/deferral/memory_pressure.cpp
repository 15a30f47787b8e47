#include "array/launch/deferral/memory_pressure.h"

#include <algorithm>

#include "array/graph/readers.h"

namespace cupola::array {
namespace {

// The smallest results go first, since what they free makes room for the larger ones.
bool evaluate_readers_of_unheld(Session& session) {
  std::vector<std::shared_ptr<Node>> readers;
  for (const std::shared_ptr<Node>& input : session.engine().inputs.unheld())
    std::ranges::move(held_readers(*input), std::back_inserter(readers));
  std::ranges::stable_sort(readers, {}, &Node::size_in_bytes);
  bool has_evaluated = false;
  for (const std::shared_ptr<Node>& reader : readers) {
    if (!reader->is_pending() || reader->capture != nullptr) continue;
    if (!fits_in_memory([&] { session.evaluator().run({&reader, 1}, {.is_frugal = true}); })) break;
    has_evaluated = true;
  }
  return has_evaluated;
}

void move_to_host(Stream& stream, const std::shared_ptr<Node>& node) {
  const auto pinned = Buffer::allocate(stream, CUPOLA_MEMORY_PINNED, Type(CUPOLA_U8), node->size_in_bytes());
  Memory& from = Memory::of(*node);
  Memory& to = Memory::of(*pinned);
  to.taints = from.taints;
  from.order(stream, CUPOLA_ACCESS_READ);
  node->buffer->note_use(stream);
  to.order(stream, CUPOLA_ACCESS_WRITE);
  pinned->note_use(stream);
  stream.queue().submit(backend::Copy{pinned->address(), node->address, node->size_in_bytes()});
  to.attach(node, pinned, pinned->address());
}

// `y = x * 2; del x` frees nothing until there is room for y beside x. So x waits in the host's memory, where
// kernels can read it too.
bool move_unheld_to_host(Session& session) {
  bool has_moved = false;
  for (const std::shared_ptr<Node>& input : session.engine().inputs.unheld()) {
    const Memory& memory = Memory::of(*input);
    if (!memory.is_shared() && memory.computed_by == nullptr && input->buffer.use_count() == 1 &&
        input->address == input->buffer->address())
      has_moved |= fits_in_memory([&] { move_to_host(session.stream(), input); });
  }
  return has_moved;
}

}  // namespace

void free_memory_and_retry(Session& session, const std::function<void()>& attempt) {
  if (evaluate_readers_of_unheld(session) && fits_in_memory(attempt)) return;
  if (!move_unheld_to_host(session)) throw;
  attempt();
}

}  // namespace cupola::array
