#include <algorithm>

#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

constexpr int kGreatestPriority = -5;

bool captures(Runtime& runtime, CUstream_st& stream, Work& work) {
  const std::scoped_lock lock(runtime.capture_mutex);
  GraphPoint& point = stream.point;
  if (!point.is_capturing()) return false;
  expect(!point.capture->is_invalidated, cudaErrorStreamCaptureInvalidated);
  auto& nodes = point.capture->graph->nodes;
  nodes.push_back(std::make_unique<CUgraphNode_st>(CUgraphNode_st{std::move(work), point.last_nodes}));
  point.last_nodes = {nodes.size() - 1};
  return true;
}

// A stream that is ready for the program to wait on.
std::shared_ptr<Stream> waitable(cudaStream_t handle) {
  Runtime& runtime = Runtime::usable();
  const auto stream = runtime.stream(handle);
  expect_no_capture(runtime, stream->point);
  if (stream == runtime.default_stream) order_with_default_stream(runtime, *stream);
  return stream->stream;
}

}  // namespace

void order_with_default_stream(Runtime& runtime, CUstream_st& stream) {
  const auto follow = [&](const CUstream_st& other) {
    if (!other.stream->idle()) stream.stream->wait_for(*other.stream->timeline());
  };
  if (&stream != runtime.default_stream.get()) {
    if (stream.flags != cudaStreamNonBlocking) follow(*runtime.default_stream);
    return;
  }
  for (const auto& other : runtime.streams.all()) {
    if (other.get() == &stream || other->flags == cudaStreamNonBlocking) continue;
    expect_no_capture(runtime, other->point, cudaErrorStreamCaptureImplicit);
    follow(*other);
  }
}

void expect_no_capture(Runtime& runtime, const GraphPoint& point, cudaError_t error) {
  const std::scoped_lock lock(runtime.capture_mutex);
  if (!point.is_capturing()) return;
  point.capture->is_invalidated = true;
  throw Refusal(error);
}

void submit(cudaStream_t stream, Work work) {
  Runtime& runtime = Runtime::usable();
  const auto target = runtime.stream(stream);
  if (captures(runtime, *target, work)) return;
  order_with_default_stream(runtime, *target);
  work.queue(*target->stream);
}

Work call_work(std::function<void()> call) {
  return {cudaGraphNodeTypeHost,
          [own = std::make_shared<std::function<void()>>(std::move(call))](Stream& stream) {
            stream.add_callback([](void* user) { (*static_cast<std::function<void()>*>(user))(); },
                                own.get());
            stream.device().reclaimer().retire({&stream.timeline(), 1}, own);
          }};
}

void cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = kGreatestPriority;
}

void cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  Runtime& runtime = Runtime::usable();
  expect(stream != nullptr && flags <= cudaStreamNonBlocking);
  priority = std::clamp(priority, kGreatestPriority, 0);
  *stream = runtime.streams.add(
      std::make_shared<CUstream_st>(CUstream_st{Stream::create(runtime.context, priority), flags, priority}));
}
void cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  cudaStreamCreateWithPriority(stream, flags, 0);
}
void cudaStreamCreate(cudaStream_t* stream) { cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

void cudaStreamDestroy(cudaStream_t stream) {
  Runtime& runtime = Runtime::usable();
  // Its work goes on, and later work on the default stream must still come after that.
  if (const auto doomed = runtime.streams.find(stream); doomed->flags != cudaStreamNonBlocking)
    runtime.default_stream->stream->wait_for(*doomed->stream->timeline());
  runtime.streams.remove(stream);
}

void cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  given(flags) = Runtime::usable().stream(stream)->flags;
}
void cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  given(priority) = Runtime::usable().stream(stream)->priority;
}

void cudaStreamQuery(cudaStream_t stream) { expect(waitable(stream)->idle(), cudaErrorNotReady); }
void cudaStreamSynchronize(cudaStream_t stream) { waitable(stream)->synchronize(); }

void cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user) {
  expect(function != nullptr);
  submit(stream, call_work([=] { function(user); }));
}

void cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* user, unsigned flags) {
  expect(callback != nullptr && flags == 0);
  submit(stream, call_work([=] { callback(stream, cudaSuccess, user); }));
}

}  // namespace cupola::cudart
