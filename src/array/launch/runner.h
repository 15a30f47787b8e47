#pragma once

#include "array/launch/captured.h"
#include "array/launch/engine.h"
#include "array/launch/index_errors/data_flow.h"

namespace cupola::array {

// Queues the launches of a plan, or records them. It runs under the Engine's lock.
class Runner {
 public:
  // With `captured`, the work is recorded.
  Runner(Engine& engine, Stream& stream, Captured* captured)
      : engine_(engine), stream_(stream), captured_(captured), expression_(engine.expression) {}

  // The plan is for the Engine's expression. Each node that it stores becomes memory, even if a later step
  // fails.
  void run(const CompiledPlan& plan);

  bool touched_shared_memory() const { return touched_shared_memory_; }

  std::shared_ptr<Buffer> allocate(size_t size);

 private:
  struct Output {
    size_t term;  // that stands for its memory: the node's own, or a write's target
    const Node* node;
    std::shared_ptr<Buffer> buffer;
    backend::Address address;
  };

  // What one launch needs besides its terms.
  struct Resources {
    std::shared_ptr<Buffer> scratch;
    backend::Address counters = 0;
    std::vector<std::shared_ptr<ReportSlot>> slots;
    std::vector<const Node*> slot_owners;
    // These are for a launch that is recorded.
    std::vector<HeldBuffer> held;
    std::shared_ptr<RecordedFlow> notes;
  };

  Trace* trace() const { return Captured::trace_of(captured_); }
  void run(const CompiledStep& step, std::span<NodePtr> nodes);
  void run(const CompiledLaunch& launch, bool is_first);
  void submit_all(const CompiledLaunch& launch, const Resources& resources);
  void submit_with_taints(const CompiledLaunch& launch, const Resources& resources,
                          std::span<const DataFlow> flows);
  void record(const CompiledLaunch& launch, Resources& resources, std::vector<DataFlow> flows);
  void note_for_jit(const Patch& patch, RecordedFlow& notes) const;
  std::vector<DataFlow> flows_of(const CompiledLaunch& launch, const Resources& resources,
                                 bool is_first) const;
  uint64_t shift_of(size_t term) const;
  uint64_t resolve(const Patch& patch, Resources& resources);
  void use(const std::shared_ptr<Buffer>& buffer, cupola_access access, Resources& resources);
  void prepare_scratch(const CompiledLaunch& launch, Resources& resources);
  template <class Command>
  void submit(const Command& command, const CompiledKernel& kernel, const Resources& resources);

  Engine& engine_;
  Stream& stream_;
  Captured* captured_;
  const Expression& expression_;
  boost::container::small_vector<Output, 1> outputs_;  // of the present step
  std::shared_ptr<Buffer> scratch_;                    // which the launches of a routine share
  std::span<const int64_t> planned_origins_;
  bool touched_shared_memory_ = false;
};

}  // namespace cupola::array
