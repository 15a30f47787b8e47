#include "backend/cuda/graph.h"

#include <set>

#include "backend/cuda/launch_attributes.h"
#include "backend/cuda/launch_params.h"
#include "backend/cuda/queue.h"

namespace cupola::cuda {
namespace {

// A pointer to each parameter: the driver refuses a cooperative node that has a packed buffer.
std::vector<void*> point_to_params(const backend::Launch& launch) {
  std::vector<void*> pointers;
  for (const ParamExtent& param : launch.function->info().params) {
    pointers.push_back(const_cast<std::byte*>(&launch.params[param.offset]));
  }
  return pointers;
}

KernelNodeParams node_params(const backend::Launch& launch, std::vector<void*>& pointers) {
  const auto& [grid, block, cluster, shared_bytes, cooperative, dependent] = launch.shape;
  return {.function = handle_of(*launch.function),
          .grid = {grid[0], grid[1], grid[2]},
          .block = {block[0], block[1], block[2]},
          .shared_bytes = shared_bytes,
          .params = pointers.data()};
}

bool may_start_early(const backend::GraphNode& node) {
  const auto* launch = std::get_if<backend::Launch>(&node.command);
  return launch != nullptr && (node.may_start_early || launch->shape.dependent);
}

class Graph final : public backend::Graph {
 public:
  Graph(const PrimaryContext& context, Libraries& libraries) : context_(context), libraries_(libraries) {}
  ~Graph() override {
    if (capturing_ != nullptr) end_capture();
    if (exec_ != nullptr) context_.dispose(&Driver::exec_destroy, exec_);
    if (graph_ != nullptr) context_.dispose(&Driver::graph_destroy, graph_);
  }

  void build(std::span<const backend::GraphNode> nodes, bool has_early_starts) {
    const PrimaryContext::Relaxed relaxed(context_);
    context_.call(&Driver::graph_create, &graph_, 0U);
    for (const backend::GraphNode& node : nodes) {
      std::vector<NodeHandle> after;
      for (const size_t index : node.after) after.push_back(nodes_.at(index));
      if (has_early_starts && may_start_early(node) && after.size() == 1 && is_kernel(after[0])) {
        const GraphEdge edge{.from_port = kPortProgrammatic, .type = kEdgeProgrammatic};
        nodes_.push_back(add(std::get<backend::Launch>(node.command), {}));
        context_.call(&Driver::graph_add_edges, graph_, after.data(), &nodes_.back(), &edge, size_t{1});
      } else {
        nodes_.push_back(std::visit([&](const auto& command) { return add(command, after); }, node.command));
      }
    }
    if (capturing_ != nullptr) {
      continue_capture({captured_ends_.begin(), captured_ends_.end()});  // which joins the libraries' streams
      context_.check(end_capture(), context_.driver().end_capture.name);
    }
    context_.call(&Driver::graph_instantiate, &exec_, graph_, instantiation_flags_);
  }

  void update(size_t node, const backend::Launch& launch) override {
    std::vector<void*> pointers = point_to_params(launch);
    const KernelNodeParams params = node_params(launch, pointers);
    context_.call(&Driver::exec_set_kernel, exec_, nodes_.at(node), &params);
  }

  void* native() override { return exec_; }

 private:
  using After = std::span<const NodeHandle>;

  bool is_kernel(NodeHandle node) const {
    int type = 0;
    context_.call(&Driver::node_get_type, node, &type);
    return type == kNodeKernel;
  }

  template <class Entry, class... Args>
  NodeHandle add_node(Entry entry, After after, Args... args) {
    NodeHandle node = nullptr;
    context_.call(entry, &node, graph_, after.data(), after.size(), args...);
    return node;
  }

  NodeHandle add(const backend::Launch& launch, After after) {
    std::vector<void*> pointers = point_to_params(launch);
    const KernelNodeParams params = node_params(launch, pointers);
    NodeHandle node = add_node(&Driver::graph_add_kernel, after, &params);
    LaunchAttributes attributes(context_, launch, LaunchAttributes::For::graph);
    for (const LaunchAttribute& attribute : attributes.items()) {
      // Otherwise each node has the priority of the stream that replays it.
      if (attribute.id == kLaunchPriority) instantiation_flags_ = kUseNodePriority;
      context_.call(&Driver::graph_set_kernel_attribute, node, attribute.id, &attribute.value);
    }
    return node;
  }

  NodeHandle add(const backend::Copy& copy, After after) {
    const CopyNodeParams params{.source = {.memory_type = kMemoryUnified, .device = copy.source},
                                .destination = {.memory_type = kMemoryUnified, .device = copy.destination},
                                .width = copy.size,
                                .height = 1,
                                .depth = 1};
    return add_node(&Driver::graph_add_copy, after, &params, context_.handle());
  }

  NodeHandle add(const backend::Fill& fill, After after) {
    const FillNodeParams params{.destination = fill.destination,
                                .value = fill.pattern,
                                .element_size = fill.width,
                                .width = fill.count,
                                .height = 1};
    return add_node(&Driver::graph_add_fill, after, &params, context_.handle());
  }

  NodeHandle add(const backend::HostCall& call, After after) {
    const HostNodeParams params{call.function, call.argument};
    return add_node(&Driver::graph_add_host, after, &params);
  }

  NodeHandle add(const backend::LibraryCall& call, After after) {
    libraries_.keep_for_graph(call.routine);
    return add_captured(after, [&](StreamHandle stream) { libraries_.call(call, stream); });
  }

  NodeHandle add(const backend::Collective& collective, After after) {
    keep(*collective.transport);
    return add_captured(after, [&](StreamHandle stream) { collective.transport->run(collective, stream); });
  }

  // Only the driver's own capture can tell what a library launches. One capture serves the whole graph,
  // because NCCL takes a second one into the same graph for the first, and uses streams that have left it.
  NodeHandle add_captured(After after, const std::function<void(StreamHandle)>& call) {
    if (capturing_ == nullptr) begin_capture();
    continue_capture({after.begin(), after.end()});
    call(captured_stream());
    int status = 0;
    const NodeHandle* last = nullptr;
    const GraphEdge* edges = nullptr;
    size_t count = 0;
    context_.call(&Driver::get_capture_info, captured_stream(), &status, nullptr, nullptr, &last, &edges,
                  &count);
    const std::vector<NodeHandle> ends(last, last + count);
    captured_ends_.insert(ends.begin(), ends.end());
    return ends.size() == 1 ? ends[0] : add_node(&Driver::graph_add_empty, ends);
  }

  StreamHandle captured_stream() const { return static_cast<StreamHandle>(capturing_->native()); }

  void begin_capture() {
    auto queue = create_queue(context_, libraries_, 0);
    context_.call(&Driver::begin_capture, static_cast<StreamHandle>(queue->native()), graph_, nullptr,
                  nullptr, size_t{0}, kCaptureModeRelaxed);
    capturing_ = std::move(queue);
  }

  void continue_capture(std::vector<NodeHandle> after) {
    context_.call(&Driver::set_capture_dependencies, captured_stream(), after.data(), nullptr, after.size(),
                  unsigned{kSetCaptureDependencies});
  }

  Result end_capture() {
    GraphHandle same = nullptr;
    const Result result = context_.attempt(&Driver::end_capture, captured_stream(), &same);
    if (result != kSuccess) graph_ = nullptr;  // the driver destroys a graph whose capture has failed
    capturing_ = nullptr;
    return result;
  }

  const PrimaryContext& context_;
  Libraries& libraries_;
  GraphHandle graph_ = nullptr;  // kept, because an update names one of its nodes
  ExecHandle exec_ = nullptr;
  std::vector<NodeHandle> nodes_;
  unsigned long long instantiation_flags_ = 0;
  std::unique_ptr<backend::Queue> capturing_;  // from the first call of a library to the end of the build
  std::set<NodeHandle> captured_ends_;
};

}  // namespace

std::unique_ptr<backend::Graph> create_graph(const PrimaryContext& context, Libraries& libraries,
                                             std::span<const backend::GraphNode> nodes, int compute_major) {
  auto graph = std::make_unique<Graph>(context, libraries);
  graph->build(nodes, compute_major >= 9 && context.driver().graph_add_edges.function != nullptr);
  return graph;
}

}  // namespace cupola::cuda
