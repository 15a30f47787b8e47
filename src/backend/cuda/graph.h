#pragma once

#include <memory>

#include "backend/cuda/libraries.h"
#include "backend/queue.h"

namespace cupola::cuda {

std::unique_ptr<backend::Graph> create_graph(const PrimaryContext& context, Libraries& libraries,
                                             std::span<const backend::GraphNode> nodes, int compute_major);

}  // namespace cupola::cuda
