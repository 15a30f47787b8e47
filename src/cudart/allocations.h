#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "cudart/api.h"
#include "runtime/buffer.h"

namespace cupola::cudart {

struct Allocation {
  enum class Kind : uint8_t { device, managed, pinned, registered, variable };

  bool is_host_memory() const { return kind == Kind::pinned || kind == Kind::registered; }
  backend::Address end() const { return buffer->address() + buffer->info().size; }

  Kind kind;
  std::shared_ptr<Buffer> buffer;
};

// The memory that the runtime API knows of, by address.
class Allocations {
 public:
  void add(const Allocation& allocation);
  // The one that holds this byte.
  std::optional<Allocation> holding(const void* address);
  bool overlaps(const void* address, size_t size);
  // Fails with `error` unless one of these kinds starts there.
  Allocation take(const void* address, std::initializer_list<Allocation::Kind> kinds,
                  cudaError_t error = cudaErrorInvalidValue);

 private:
  std::mutex mutex_;
  std::map<backend::Address, Allocation> by_address_;
};

}  // namespace cupola::cudart
