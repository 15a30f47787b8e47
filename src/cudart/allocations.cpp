#include "cudart/allocations.h"

#include <algorithm>

namespace cupola::cudart {

void Allocations::add(const Allocation& allocation) {
  const std::scoped_lock lock(mutex_);
  by_address_.emplace(allocation.buffer->address(), allocation);
}

std::optional<Allocation> Allocations::holding(const void* address) {
  const std::scoped_lock lock(mutex_);
  const auto next = by_address_.upper_bound(backend::address_of(address));
  if (next == by_address_.begin() || std::prev(next)->second.end() <= backend::address_of(address))
    return std::nullopt;
  return std::prev(next)->second;
}

bool Allocations::overlaps(const void* address, size_t size) {
  const std::scoped_lock lock(mutex_);
  const auto next = by_address_.lower_bound(backend::address_of(address) + size);
  return next != by_address_.begin() && std::prev(next)->second.end() > backend::address_of(address);
}

Allocation Allocations::take(const void* address, std::initializer_list<Allocation::Kind> kinds,
                             cudaError_t error) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_address_.find(backend::address_of(address));
  expect(found != by_address_.end() && std::ranges::find(kinds, found->second.kind) != kinds.end(), error);
  return std::move(by_address_.extract(found).mapped());
}

}  // namespace cupola::cudart
