#pragma once

#include "array/launch/trace.h"

namespace cupola::array {

// The array work of one capture. The Engine's lock guards it.
class Captured final : public PendingSteps {
 public:
  static std::shared_ptr<Captured> of(const std::shared_ptr<Capture>& capture);
  explicit Captured(std::weak_ptr<Capture> capture) : capture_(std::move(capture)) {}

  const Capture* capture() const { return capture_.lock().get(); }

  // Null unless `captured` is for jit.
  static Trace* trace_of(Captured* captured) {
    return captured != nullptr && captured->trace ? &*captured->trace : nullptr;
  }
  // For a capture of jit. It has no results but those that jit asks for.
  std::optional<Trace> trace;

  // Each of these that is still held at the end is a result of the graph.
  void add(const std::shared_ptr<Node>& node);
  void record_all(Stream& stream) override;
  void before_kernel(Stream& stream) override;

  // The graph keeps each buffer that it uses. So that a long capture needs no more memory than the same work
  // does outside one, a buffer that has lost its last array is used again.
  // `is_taken` names those that are about to get one.
  std::shared_ptr<Buffer> allocate(Stream& stream, size_t size,
                                   const std::function<bool(const Buffer&)>& is_taken);
  // Each stream's steps share theirs, since they run one after another.
  std::shared_ptr<Buffer> scratch(Stream& stream, size_t size);

 private:
  const std::weak_ptr<Capture> capture_;  // which owns this
  std::vector<std::weak_ptr<Node>> nodes_;
  std::multimap<size_t, std::shared_ptr<Buffer>> buffers_;
  std::map<uint64_t, std::shared_ptr<Buffer>> scratch_;
};

}  // namespace cupola::array
