#pragma once

#include "array/launch/index_checks.h"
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

  // Makes `node` this memory, from `address` on. It drops its operands.
  void attach(const std::shared_ptr<Node>& node, std::shared_ptr<Buffer> buffer, backend::Address address);
  bool has_nodes() const;
  std::vector<std::shared_ptr<Node>> held_readers();

  // Makes `stream` wait for the uses on other streams that conflict with this one.
  void order(Stream& stream, cupola_access access);

  // Whether another library can write it.
  bool is_shared() const { return is_foreign_ || exports > 0; }

  std::atomic<int> exports = 0;
  // Whether anything but arrays may know its address: a kernel, a slice, a graph or another library.
  bool is_exposed = false;
  // Whether the writes to it are the parts of one result, which a bad index then spoils as it would any
  // other.
  bool is_being_assembled = false;
  Doubts doubts;

 private:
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
