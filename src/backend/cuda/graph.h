#pragma once

#include <memory>

#include "backend/cuda/cublas.h"
#include "backend/queue.h"

namespace cupola::cuda {

std::unique_ptr<backend::Graph> create_graph(const PrimaryContext& context, Cublas& cublas,
                                             std::span<const backend::GraphNode> nodes);

}  // namespace cupola::cuda
