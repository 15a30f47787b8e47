#include "backend/cuda/queue.h"

#include "backend/cuda/device.h"
#include "backend/cuda/launch_attributes.h"
#include "backend/cuda/launch_params.h"
#include "base/error.h"

namespace cupola::cuda {
namespace {

using Relaxed = PrimaryContext::Relaxed;

EventHandle handle_of(backend::Event& event) { return static_cast<EventHandle>(event.native()); }

class Event final : public backend::Event {
 public:
  Event(const PrimaryContext& context, bool timed) : context_(context) {
    context.call(&Driver::event_create, &event_, timed ? 0U : unsigned{kEventDisableTiming});
  }
  ~Event() override { context_.dispose(&Driver::event_destroy, event_); }

  bool done() override {
    const Relaxed relaxed(context_);
    return context_.call_unless(kNotReady, &Driver::event_query, event_);
  }

  void synchronize() override {
    const Relaxed relaxed(context_);
    context_.call(&Driver::event_synchronize, event_);
    context_.check_faults();
  }

  double milliseconds_since(backend::Event& start) override {
    float milliseconds = 0;
    // Another thread may have recorded either again since the caller waited for it.
    while (!context_.call_unless(kNotReady, &Driver::event_elapsed_time, &milliseconds, handle_of(start),
                                 event_)) {
      start.synchronize();
      synchronize();
    }
    return milliseconds;
  }

  void* native() override { return event_; }

 private:
  const PrimaryContext& context_;
  EventHandle event_ = nullptr;
};

class Queue final : public backend::Queue {
 public:
  Queue(const PrimaryContext& context, Libraries& libraries, int priority)
      : context_(context), libraries_(libraries), owned_(true) {
    context.call(&Driver::stream_create, &stream_, unsigned{kStreamNonBlocking}, priority);
  }
  Queue(const PrimaryContext& context, Libraries& libraries, StreamHandle stream)
      : context_(context), libraries_(libraries), stream_(stream) {}
  ~Queue() override {
    if (owned_) context_.dispose(&Driver::stream_destroy, stream_);
  }

  void submit(const backend::Launch& launch) override {
    const auto& [grid, block, cluster, shared_bytes, cooperative, dependent] = launch.shape;
    FunctionHandle function = cuda::handle_of(*launch.function);
    PackedParams params(launch.params);
    if (!LaunchAttributes::needed(launch)) [[likely]] {
      return context_.call_on(stream_, &Driver::launch, function, grid[0], grid[1], grid[2], block[0],
                              block[1], block[2], shared_bytes, stream_, nullptr, params.extra());
    }
    LaunchAttributes attributes(context_, launch, LaunchAttributes::For::stream);
    const LaunchConfig config{{grid[0], grid[1], grid[2]},
                              {block[0], block[1], block[2]},
                              shared_bytes,
                              stream_,
                              attributes.items().data(),
                              static_cast<unsigned>(attributes.items().size())};
    context_.call_on(stream_, &Driver::launch_with_attributes, &config, function, nullptr, params.extra());
  }

  void submit(const backend::Copy& copy) override {
    context_.call(&Driver::copy, copy.destination, copy.source, copy.size, stream_);
  }

  void submit(const backend::Fill& fill) override {
    const auto set = [&](auto entry, auto pattern) {
      context_.call(entry, fill.destination, pattern, fill.count, stream_);
    };
    if (fill.width == 1) return set(&Driver::fill_8, static_cast<uint8_t>(fill.pattern));
    if (fill.width == 2) return set(&Driver::fill_16, static_cast<uint16_t>(fill.pattern));
    set(&Driver::fill_32, fill.pattern);
  }

  void submit(const backend::HostCall& call) override {
    context_.call(&Driver::launch_host_function, stream_, call.function, call.argument);
  }

  void submit(const backend::LibraryCall& call) override { libraries_.call(call, stream_); }

  void submit(const backend::Collective& collective) override {
    collective.transport->run(collective, stream_);
    collective.transport->follow(*this);
  }

  void submit(backend::Graph& graph) override {
    context_.call(&Driver::exec_launch, static_cast<ExecHandle>(graph.native()), stream_);
    graph.note_replay_on(*this);
  }

  // Without peer access, a plain copy cannot reach another device's pool.
  void copy_between(backend::Device& destination, backend::Device& source,
                    const backend::Copy& copy) override {
    context_.call(&Driver::copy_peer, copy.destination, context_of(destination).handle(), copy.source,
                  context_of(source).handle(), copy.size, stream_);
  }

  void upload(backend::Address destination, const void* source, size_t size) override {
    // The driver stages pageable memory before it returns, but reads pinned memory only when the copy runs.
    const bool staged = is_pageable(context_, source);
    context_.call(&Driver::copy_to_device, destination, source, size, stream_);
    if (!staged) synchronize();
  }

  void download(void* destination, backend::Address source, size_t size) override {
    context_.call(&Driver::copy_to_host, destination, source, size, stream_);
    synchronize();
  }

  void record(backend::Event& event) override {
    context_.call_on(stream_, &Driver::event_record, handle_of(event), stream_);
  }

  void wait(backend::Event& event) override {
    context_.call(&Driver::stream_wait_event, stream_, handle_of(event), 0U);
  }

  bool idle() override {
    const Relaxed relaxed(context_);
    return context_.call_unless(kNotReady, &Driver::stream_query, stream_);
  }

  void synchronize() override {
    const Relaxed relaxed(context_);
    context_.call(&Driver::stream_synchronize, stream_);
    context_.check_faults();
  }

  bool captured_by_owner() override {
    int status = 0;
    // The legacy default stream cannot be captured.
    return !owned_ && backend::address_of(stream_) > 1 &&
           context_.attempt(&Driver::stream_is_capturing, stream_, &status) == kSuccess && status != 0;
  }

  void* native() override { return stream_; }

 private:
  const PrimaryContext& context_;
  Libraries& libraries_;
  StreamHandle stream_ = nullptr;
  bool owned_ = false;
};

}  // namespace

std::unique_ptr<backend::Queue> create_queue(const PrimaryContext& context, Libraries& libraries,
                                             int priority) {
  return std::make_unique<Queue>(context, libraries, priority);
}

std::unique_ptr<backend::Queue> wrap_queue(const PrimaryContext& context, Libraries& libraries,
                                           StreamHandle stream) {
  // CU_STREAM_PER_THREAD names another stream on each thread, and a release may come from any.
  constexpr backend::Address kPerThreadStream = 2;
  if (backend::address_of(stream) == kPerThreadStream) {
    fail(CUPOLA_ERROR_UNSUPPORTED,
         "the per-thread default stream cannot be wrapped: it differs on each thread");
  }
  ContextHandle owner = nullptr;
  context.call(&Driver::stream_get_context, stream, &owner);
  if (owner != context.handle()) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "the stream belongs to another device, or not to its primary context");
  }
  return std::make_unique<Queue>(context, libraries, stream);
}

std::unique_ptr<backend::Event> create_event(const PrimaryContext& context, bool timed) {
  return std::make_unique<Event>(context, timed);
}

bool is_pageable(const PrimaryContext& context, const void* host_memory) {
  int attribute = kPointerMemoryType;
  unsigned memory_type = 0;
  void* result = &memory_type;
  context.call(&Driver::pointer_get_attributes, 1U, &attribute, &result, backend::address_of(host_memory));
  return memory_type == 0;
}

}  // namespace cupola::cuda
