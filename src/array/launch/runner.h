#pragma once

#include "array/launch/captured.h"
#include "array/launch/data_flow.h"
#include "array/launch/engine.h"

namespace cupola::array {

// Queues the kernels that evaluate one node, or records them. It runs under the Engine's lock.
class Runner {
 public:
  // With `captured`, the work is recorded.
  Runner(Engine& engine, Stream& stream, Captured* captured)
      : engine_(engine), stream_(stream), captured_(captured), expression_(engine.expression) {}

  // Each node that it stores becomes memory, even if a later step fails.
  void run(const std::shared_ptr<Node>& root);

  bool touched_shared_memory() const { return touched_shared_memory_; }

  std::shared_ptr<Buffer> allocate(size_t size);

 private:
  // What one step needs besides its terms.
  struct Resources {
    std::shared_ptr<Buffer> output;
    backend::Address output_address = 0;
    std::shared_ptr<Buffer> scratch;
    backend::Address counters = 0;
    std::vector<std::shared_ptr<ReportSlot>> slots;
    // These are for a step that is recorded.
    std::shared_ptr<RecordedFlow> notes;
    std::vector<size_t> seed_offsets;
  };

  void run(const CompiledStep& step, const std::shared_ptr<Node>& node);
  void launch(const CompiledStep& step, const Resources& resources);
  void launch_with_doubts(const CompiledStep& step, const Resources& resources);
  void record(const CompiledStep& step, Resources& resources);
  DataFlow flow_of(const CompiledStep& step, const Resources& resources) const;
  Region region_read(size_t term) const;
  uint64_t resolve(const Patch& patch, const CompiledStep& step, Resources& resources);
  void use(const std::shared_ptr<Buffer>& buffer, cupola_access access);
  void prepare_scratch(const CompiledStep& step, Resources& resources);
  template <class Command>
  void submit(const Command& command, const CompiledKernel& kernel, const Resources& resources);

  Engine& engine_;
  Stream& stream_;
  Captured* captured_;
  Expression& expression_;
  std::vector<HeldBuffer> held_;  // by the step that is being recorded
  bool touched_shared_memory_ = false;
};

}  // namespace cupola::array
