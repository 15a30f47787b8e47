#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "backend/device.h"
#include "types/type.h"

namespace cupola {

// Moves pageable memory through pinned buffers, on several threads. The driver does the same on one thread,
// which cannot copy as fast as the bus.
class Staging : Immovable {
 public:
  explicit Staging(backend::Device& device) : device_(device) {}

  // As the queue's own upload and download, which these call for a copy that would not gain.
  void upload(backend::Queue& queue, backend::Address destination, std::span<const std::byte> source);
  // The same for elements. Any byte but 0 arrives as a bool of 1, since a kernel counts on that.
  void upload(backend::Queue& queue, backend::Address destination, std::span<const std::byte> source,
              Type type);
  void download(backend::Queue& queue, std::span<std::byte> destination, backend::Address source);

  // Frees the pinned buffers that no transfer is using.
  void trim();

 private:
  class Lane;
  class Pieces;

  bool gains(const void* host_memory, size_t size);

  // Calls `move(lane, pieces)` on several threads. False if there is no pinned memory to be had.
  template <class Move>
  bool spread(size_t size, const Move& move);

  std::shared_ptr<Lane> take_lane();
  void put_back(std::shared_ptr<Lane> lane);

  backend::Device& device_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Lane>> idle_lanes_;
};

}  // namespace cupola
