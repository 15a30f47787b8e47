// Graphs and captures. A node comes after those that it depends on, so a graph runs in the order of its
// nodes.
#include <algorithm>

#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

void add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t after_count,
              Work work) {
  auto& nodes = Runtime::usable().graphs.find(graph)->nodes;
  expect(node != nullptr && (after != nullptr || after_count == 0));
  auto added = std::make_unique<CUgraphNode_st>(CUgraphNode_st{std::move(work)});
  for (const cudaGraphNode_t earlier : std::span(after, after_count)) {
    const auto found =
        std::find_if(nodes.rbegin(), nodes.rend(), [&](const auto& each) { return each.get() == earlier; });
    expect(found != nodes.rend());
    added->after.push_back(static_cast<size_t>(nodes.rend() - found) - 1);
  }
  *node = nodes.emplace_back(std::move(added)).get();
}

Work kernel_node_work(const cudaKernelNodeParams& launch) {
  expect(launch.extra == nullptr, cudaErrorNotSupported);
  return launch_work(launch.func, launch.gridDim, launch.blockDim, launch.kernelParams, launch.sharedMemBytes,
                     false);
}

// Whether every node leads to one of `last_nodes`.
bool ends_at(const CUgraph_st& graph, const std::vector<size_t>& last_nodes) {
  std::vector<bool> is_followed(graph.nodes.size());
  for (const size_t last : last_nodes) is_followed[last] = true;
  for (const auto& node : graph.nodes) {
    for (const size_t earlier : node->after) is_followed[earlier] = true;
  }
  return std::ranges::all_of(is_followed, std::identity());
}

}  // namespace

void cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  Runtime& runtime = Runtime::usable();
  const auto target = runtime.stream(stream);
  expect(target != runtime.default_stream, cudaErrorStreamCaptureUnsupported);
  const std::scoped_lock lock(runtime.capture_mutex);
  expect(!target->point.is_capturing(), cudaErrorIllegalState);
  target->point = {std::make_shared<GraphPoint::Capture>(GraphPoint::Capture{.origin = target.get()})};
}

void cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  Runtime& runtime = Runtime::usable();
  const auto target = runtime.stream(stream);
  const std::scoped_lock lock(runtime.capture_mutex);
  const GraphPoint& point = target->point;
  expect(point.is_capturing(), cudaErrorIllegalState);
  expect(point.capture->origin == target.get(), cudaErrorStreamCaptureUnmatched);
  std::shared_ptr<CUgraph_st> captured = std::move(point.capture->graph);
  given(graph) = nullptr;
  expect(!point.capture->is_invalidated, cudaErrorStreamCaptureInvalidated);
  expect(ends_at(*captured, point.last_nodes), cudaErrorStreamCaptureUnjoined);
  *graph = runtime.graphs.add(std::move(captured));
}

void cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  Runtime& runtime = Runtime::usable();
  const auto target = runtime.stream(stream);
  const std::scoped_lock lock(runtime.capture_mutex);
  given(status) = cudaStreamCaptureStatusNone;
  if (target->point.is_capturing())
    *status = target->point.capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                                    : cudaStreamCaptureStatusActive;
}

void cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  expect(graph != nullptr && flags == 0);
  *graph = Runtime::usable().graphs.add(std::make_shared<CUgraph_st>());
}

void cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  const auto original = Runtime::usable().graphs.find(graph);
  cudaGraphCreate(clone, 0);
  for (const auto& node : original->nodes) (*clone)->nodes.push_back(std::make_unique<CUgraphNode_st>(*node));
}

void cudaGraphDestroy(cudaGraph_t graph) { Runtime::usable().graphs.remove(graph); }

void cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  const auto& own = Runtime::usable().graphs.find(graph)->nodes;
  for (size_t i = 0; nodes != nullptr && i < given(count); ++i)
    nodes[i] = i < own.size() ? own[i].get() : nullptr;
  given(count) = nodes != nullptr ? std::min(*count, own.size()) : own.size();
}

void cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  given(type) = given(node).work.type;
}

void cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                           size_t after_count) {
  add_node(node, graph, after, after_count, {});
}

void cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                            size_t after_count, const cudaKernelNodeParams* launch) {
  add_node(node, graph, after, after_count, kernel_node_work(given(launch)));
}

void cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                            size_t after_count, const cudaMemcpy3DParms* copy) {
  add_node(node, graph, after, after_count, copy_work(given(copy)));
}

void cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                              size_t after_count, void* to, const void* from, size_t size,
                              cudaMemcpyKind kind) {
  add_node(node, graph, after, after_count, copy_work(linear_copy(to, from, size, kind)));
}

void cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                            size_t after_count, const cudaMemsetParams* set) {
  add_node(node, graph, after, after_count, set_work(given(set)));
}

void cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                          size_t after_count, const cudaHostNodeParams* call) {
  expect(given(call).fn != nullptr);
  add_node(node, graph, after, after_count, call_work([own = *call] { own.fn(own.userData); }));
}

void cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                              size_t after_count, cudaMemAllocNodeParams* allocation) {
  cudaMemAllocNodeParams& wanted = given(allocation);
  add_node(node, graph, after, after_count, allocation_work(wanted.dptr, wanted.bytesize));
}

void cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             size_t after_count, void* address) {
  add_node(node, graph, after, after_count, free_work(address));
}

void cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long /*flags*/) {
  Runtime& runtime = Runtime::usable();
  expect(exec != nullptr);
  auto made = std::make_shared<CUgraphExec_st>();
  const auto source = runtime.graphs.find(graph);
  for (const auto& node : source->nodes) {
    made->nodes.push_back(*node);
    made->originals.push_back(node.get());
  }
  *exec = runtime.execs.add(std::move(made));
}

void cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                      const cudaKernelNodeParams* launch) {
  const auto target = Runtime::usable().execs.find(exec);
  const auto index =
      static_cast<size_t>(std::ranges::find(target->originals, node) - target->originals.begin());
  expect(index < target->nodes.size() && target->nodes[index].work.type == cudaGraphNodeTypeKernel);
  target->nodes[index].work = kernel_node_work(given(launch));
}

void cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  const auto target = Runtime::usable().execs.find(exec);
  const auto source = Runtime::usable().graphs.find(graph);
  const auto expect_same = [&](cudaGraphExecUpdateResult otherwise, const auto& part) {
    given(info) = {otherwise};
    expect(std::ranges::equal(target->nodes, source->nodes, {}, part,
                              [&](const auto& node) { return part(*node); }),
           cudaErrorGraphExecUpdateFailure);
  };
  expect_same(cudaGraphExecUpdateErrorTopologyChanged, [](const CUgraphNode_st& node) { return node.after; });
  expect_same(cudaGraphExecUpdateErrorNodeTypeChanged,
              [](const CUgraphNode_st& node) { return node.work.type; });
  for (size_t i = 0; i < source->nodes.size(); ++i) target->nodes[i] = *source->nodes[i];
  info->result = cudaGraphExecUpdateSuccess;
}

void cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  submit(stream, {cudaGraphNodeTypeGraph, [launched = Runtime::usable().execs.find(exec)](Stream& target) {
                    for (const CUgraphNode_st& node : launched->nodes) node.work.queue(target);
                  }});
}

void cudaGraphExecDestroy(cudaGraphExec_t exec) { Runtime::usable().execs.remove(exec); }

}  // namespace cupola::cudart
