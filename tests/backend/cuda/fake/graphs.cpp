// Graphs. A replay runs the nodes in the order in which they were added.
#include <algorithm>
#include <span>
#include <utility>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

size_t index_in(const Graph& graph, NodeHandle node) {
  const auto found = std::ranges::find(graph.handles, node);
  require(found != graph.handles.end() && state().nodes.all().contains(address_of(node)),
          "the node is not a live one of that graph");
  return found - graph.handles.begin();
}

NodeHandle add_node(GraphHandle handle, std::span<const NodeHandle> after, Node node, Task task) {
  Graph& graph = *state().graphs[handle];
  for (NodeHandle earlier : after) node.after.push_back(index_in(graph, earlier));
  require(std::set(after.begin(), after.end()).size() == after.size(), "a dependency is listed twice");
  graph.nodes.push_back(std::move(node));
  graph.tasks.push_back(std::move(task));
  return graph.handles.emplace_back(state().nodes.add(handle));
}

Task set_kernel(const KernelNodeParams& params, Node& node) {
  node.launch.grid = std::to_array(params.grid);
  node.launch.block = std::to_array(params.block);
  node.launch.shared_bytes = params.shared_bytes;
  Task task = launch_task(params.function, params.params, params.extra, node.launch);
  node.kind = node.launch.kernel;
  return task;
}

}  // namespace

void api::graph_create(GraphHandle* graph, unsigned /*flags*/) { *graph = state().graphs.add({}); }

void api::graph_destroy(GraphHandle handle) {
  const std::shared_ptr<Graph> graph = state().graphs.remove(handle);
  for (NodeHandle node : graph->handles) state().nodes.remove(node);
}

void api::graph_add_kernel(NodeHandle* added, GraphHandle graph, const NodeHandle* after, size_t count,
                           const KernelNodeParams* params) {
  Node node;
  Task task = set_kernel(*params, node);
  *added = add_node(graph, {after, count}, std::move(node), std::move(task));
}

void api::graph_add_copy(NodeHandle* added, GraphHandle graph, const NodeHandle* after, size_t count,
                         const CopyNodeParams* params, ContextHandle context) {
  require_current(device_of(context));
  require(params->height == 1 && params->depth == 1 && params->source.memory_type == kMemoryUnified &&
              params->destination.memory_type == kMemoryUnified,
          "the fake driver copies one row of unified memory only");
  *added = add_node(graph, {after, count}, {"copy"},
                    copy_task(params->destination.device, params->source.device, params->width));
}

void api::graph_add_fill(NodeHandle* added, GraphHandle graph, const NodeHandle* after, size_t count,
                         const FillNodeParams* params, ContextHandle context) {
  require_current(device_of(context));
  require(params->height == 1, "the fake driver fills one row only");
  *added = add_node(graph, {after, count}, {"fill"},
                    fill_task(params->destination, params->value, params->element_size, params->width));
}

void api::graph_add_host(NodeHandle* added, GraphHandle graph, const NodeHandle* after, size_t count,
                         const HostNodeParams* params) {
  *added = add_node(graph, {after, count}, {"host"}, host_task(params->function, params->argument));
}

void api::graph_add_empty(NodeHandle* added, GraphHandle graph, const NodeHandle* after, size_t count) {
  *added = add_node(graph, {after, count}, {"empty"}, {});
}

void api::begin_capture(StreamHandle handle, GraphHandle graph, const NodeHandle* after,
                        const GraphEdge* /*edges*/, size_t count, int /*mode*/) {
  require_not_capturing(handle);
  require(!std::exchange(state().graphs[graph]->was_captured, true),
          "NCCL fails in a graph's second capture");
  Stream& stream = *state().streams[handle];
  stream.capturing = true;
  stream.graph = graph;
  stream.last_nodes.assign(after, after + count);
}

void api::get_capture_info(StreamHandle handle, int* status, uint64_t* /*id*/, GraphHandle* /*graph*/,
                           const NodeHandle** last, const GraphEdge** /*edges*/, size_t* count) {
  const Stream& stream = *state().streams[handle];
  *status = stream.capturing ? 1 : 0;
  *last = stream.last_nodes.data();
  *count = stream.last_nodes.size();
}

void api::set_capture_dependencies(StreamHandle handle, NodeHandle* after, const GraphEdge* /*edges*/,
                                   size_t count, unsigned flags) {
  Stream& stream = *state().streams[handle];
  require(stream.graph != nullptr && flags == kSetCaptureDependencies, "the stream is not being captured");
  stream.last_nodes.assign(after, after + count);
}

void api::end_capture(StreamHandle handle, GraphHandle* graph) {
  Stream& stream = *state().streams[handle];
  require(stream.graph != nullptr, "the stream is not being captured");
  stream.capturing = false;
  *graph = std::exchange(stream.graph, nullptr);
}

void launch_foreign(void* handle, const std::string& kernel) {
  const auto lock = lock_state();
  Stream& stream = *state().streams[handle];
  const Launch launch{kernel};
  const Task task = [launch] { state().launches.push_back(launch); };
  if (stream.graph == nullptr) return enqueue(static_cast<StreamHandle>(handle), task);
  stream.last_nodes = {add_node(stream.graph, stream.last_nodes, {kernel, {}, launch}, task)};
}

void api::graph_set_kernel_attribute(NodeHandle node, int id, const LaunchAttributeValue* value) {
  Graph& graph = *state().graphs[*state().nodes[node]];
  require(id != kLaunchDependent, "a node cannot have that attribute");
  apply_attribute(id, *value, graph.nodes[index_in(graph, node)].launch);
}

void api::node_get_type(NodeHandle node, int* type) {
  const Graph& graph = *state().graphs[*state().nodes[node]];
  *type = graph.nodes[index_in(graph, node)].launch.kernel.empty() ? kNodeKernel + 1 : kNodeKernel;
}

void api::graph_add_edges(GraphHandle handle, const NodeHandle* from, const NodeHandle* to,
                          const GraphEdge* edge, size_t count) {
  Graph& graph = *state().graphs[handle];
  require(count == 1 && edge->type == kEdgeProgrammatic, "the fake driver adds one programmatic edge only");
  const size_t earlier = index_in(graph, *from);
  Node& later = graph.nodes[index_in(graph, *to)];
  require(!graph.nodes[earlier].launch.kernel.empty() && !later.launch.kernel.empty(),
          "such an edge joins two kernels");
  later.after.push_back(earlier);
  later.launch.dependent = true;
}

void api::graph_instantiate(ExecHandle* executable, GraphHandle graph, unsigned long long flags) {
  require_safe_during_capture();
  for (const Node& node : state().graphs[graph]->nodes) {
    require(!(node.launch.cooperative && node.launch.packed), "a cooperative node has packed parameters");
    require(!node.launch.priority || flags == kUseNodePriority, "a node's priority would be ignored");
  }
  *executable = state().executables.add(*state().graphs[graph]);
}

void api::exec_set_kernel(ExecHandle executable, NodeHandle node, const KernelNodeParams* params) {
  Graph& graph = *state().executables[executable];
  const size_t index = index_in(graph, node);
  graph.tasks[index] = set_kernel(*params, graph.nodes[index]);
}

void api::exec_launch(ExecHandle executable, StreamHandle stream) {
  for (const Task& task : state().executables[executable]->tasks) enqueue(stream, task);
}

void api::exec_destroy(ExecHandle executable) { state().executables.remove(executable); }

std::vector<Node> nodes_of(void* executable_graph) {
  const auto lock = lock_state();
  return state().executables[executable_graph]->nodes;
}

}  // namespace cupola::fake
