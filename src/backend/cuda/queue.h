#pragma once

#include <memory>

#include "backend/cuda/libraries.h"
#include "backend/queue.h"

namespace cupola::cuda {

std::unique_ptr<backend::Queue> create_queue(const PrimaryContext& context, Libraries& libraries,
                                             int priority);
std::unique_ptr<backend::Queue> wrap_queue(const PrimaryContext& context, Libraries& libraries,
                                           StreamHandle stream);
std::unique_ptr<backend::Event> create_event(const PrimaryContext& context, bool timed);

// Whether the driver knows nothing of this host memory: it is neither pinned nor managed.
bool is_pageable(const PrimaryContext& context, const void* host_memory);

inline StreamHandle handle_of(backend::Queue& queue) { return static_cast<StreamHandle>(queue.native()); }

}  // namespace cupola::cuda
