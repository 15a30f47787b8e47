#pragma once

#include <memory>

#include "backend/cuda/primary_context.h"
#include "backend/queue.h"

namespace cupola::cuda {

std::unique_ptr<backend::Graph> create_graph(const PrimaryContext& context,
                                             std::span<const backend::GraphNode> nodes);

}  // namespace cupola::cuda
