#pragma once

#include <thread>

#include "cudart/allocations.h"
#include "cudart/checking.h"
#include "cudart/handles.h"
#include "cudart/symbols.h"
#include "cudart/work.h"
#include "runtime/event.h"

// The objects behind the API's handles.

struct CUgraphNode_st {
  cupola::cudart::Work work;
  std::vector<size_t> after;  // earlier nodes of its graph
};

struct CUgraph_st {
  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;
};

struct CUgraphExec_st {
  std::vector<CUgraphNode_st> nodes;
  std::vector<cudaGraphNode_t> originals;  // which may be gone, so they are only compared
};

namespace cupola::cudart {

// Where a stream or an event stands in a capture.
struct GraphPoint {
  struct Capture {
    std::shared_ptr<CUgraph_st> graph = std::make_shared<CUgraph_st>();  // null once it has ended
    cudaStream_t origin;
    bool is_invalidated = false;
  };

  bool is_capturing() const { return capture != nullptr && capture->graph != nullptr; }

  std::shared_ptr<Capture> capture;
  std::vector<size_t> last_nodes;
};

}  // namespace cupola::cudart

struct CUstream_st {
  std::shared_ptr<cupola::Stream> stream;
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  cupola::cudart::GraphPoint point;
};

struct CUevent_st {
  std::shared_ptr<cupola::Event> event;
  bool is_timed = false;
  std::atomic<bool> is_recorded = false;
  cupola::cudart::GraphPoint point;
};

namespace cupola::cudart {

// All that a program has made, from its start or from its last cudaDeviceReset.
struct Runtime : Immovable {
  static void start(std::shared_ptr<const ProgramImage> image, FindingHandler on_finding);
  static void reset();
  static Runtime& current();
  // The same, for a call that needs the device: it fails after a fault.
  static Runtime& usable();

  explicit Runtime(std::shared_ptr<const ProgramImage> image);

  Device& device() const { return context->device(); }
  // Also takes the default streams' special values.
  std::shared_ptr<CUstream_st> stream(cudaStream_t handle);

  std::shared_ptr<Context> context;
  std::shared_ptr<Symbols> symbols;
  Allocations allocations;
  std::atomic<cudaError_t> sticky_error = cudaSuccess;
  std::atomic<unsigned> device_flags = cudaDeviceMapHost;
  std::array<std::atomic<size_t>, cudaLimitPersistingL2CacheSize + 1> limits{1024, 1 << 20, 8 << 20, 2,
                                                                             2048, 64,      0};

  Handles<CUstream_st> streams;
  std::shared_ptr<CUstream_st> default_stream;
  Handles<CUevent_st> events;
  Handles<CUgraph_st> graphs;
  Handles<CUgraphExec_st> execs;
  // Guards each GraphPoint, and the graphs that are being captured.
  std::mutex capture_mutex;

 private:
  std::shared_ptr<CUstream_st> add_default_stream();

  std::mutex thread_streams_mutex_;
  std::map<std::thread::id, std::shared_ptr<CUstream_st>> thread_streams_;
};

// The default stream and those that block on it each wait for the work that the other has so far.
void order_with_default_stream(Runtime& runtime, CUstream_st& stream);

// Fails for a wait that no capture could record, and spoils that capture, as CUDA does.
void expect_no_capture(Runtime& runtime, const GraphPoint& point,
                       cudaError_t error = cudaErrorStreamCaptureUnsupported);

}  // namespace cupola::cudart
