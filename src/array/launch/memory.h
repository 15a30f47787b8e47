#pragma once

#include "array/launch/index_errors/index_checks.h"
#include "runtime/buffer.h"

namespace cupola::array {

// What arrays know of a buffer that they are over. The Engine's lock guards all but the exports.
class Memory final : public BufferWatcher {
 public:
  static Memory& of(Buffer& buffer);
  static Memory& of(const Node& node) { return *static_cast<Memory*>(node.buffer->watcher()); }

  explicit Memory(Buffer& buffer);

  void before_use(Stream& stream, cupola_access access) override;
  void before_recording(Stream& stream, cupola_access access) override;
  State before_replay(Stream& stream, cupola_access access, const Capture& capture) override;

  Device& device() const { return device_; }
  // Fails if the contents are to come from a graph that has not been replayed.
  void require_value() {
    if (computed_by != nullptr) [[unlikely]] {
      require_replayed();
    }
  }

  // Makes `node` this memory, from `address` on. It drops its operands.
  void attach(const std::shared_ptr<Node>& node, std::shared_ptr<Buffer> buffer, backend::Address address);
  bool has_nodes() const;
  bool has_had_nodes() const { return !nodes_.empty(); }
  bool may_have_readers() const { return !nodes_read_.empty(); }
  std::vector<std::shared_ptr<Node>> held_readers();

  // Makes `stream` wait for the uses on other streams that conflict with this one.
  void order(Stream& stream, cupola_access access);

  // Whether another library can write it.
  bool is_shared() const { return is_foreign_ || exports > 0; }

  std::atomic<int> exports = 0;
  // Whether a kernel, a slice or another library may know its address. Engine::expose sets it.
  bool is_exposed = false;
  // Whether it is among the Engine's `watched_buffers`.
  bool is_watched = false;
  bool is_in_graph = false;
  // The capture whose steps give it its first contents, until that graph is seen to have been replayed.
  std::shared_ptr<Capture> computed_by;
  Taints taints;

 private:
  void require_replayed();
  // Runs the work that must come before a use, and then `action(Engine::Lock&)`.
  template <class Action>
  void after_catching_up(Stream& stream, cupola_access access, const Action& action);

  const std::shared_ptr<Context>& context_;  // the buffer's
  Device& device_;
  const bool is_foreign_;
  NodeList nodes_;
  // Those that may have readers, so that a write need not visit all.
  NodeList nodes_read_;
  std::shared_ptr<Timeline> writer_;
  // The other streams that have read it since, and so have waited for the writer.
  std::vector<std::shared_ptr<Timeline>> readers_;
};

}  // namespace cupola::array
