#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "backend/command.h"

namespace cupola {

// The last few blocks that were freed on one stream. That stream may reuse one at once, with no driver call,
// which is what a loop that makes the same temporaries again and again needs.
class SpareBlocks {
 public:
  struct Block {
    backend::Address address;
    size_t size;
  };

  // The newest block is kept whatever its size, but its owner should not leave it so for long.
  static constexpr size_t kMaxBytes = size_t{64} << 20;
  bool is_overfull() const { return bytes_ > kMaxBytes; }

  std::optional<backend::Address> take(size_t size) {
    for (size_t i = count_; i-- > 0;) {
      if (blocks_[i].size == size) return remove(i).address;
    }
    return std::nullopt;
  }

  // Hands `evict` whatever has to make room.
  template <class Evict>
  void keep(const Block& block, const Evict& evict) {
    while (count_ == blocks_.size() || (count_ > 0 && bytes_ + block.size > kMaxBytes)) evict(remove(0));
    blocks_[count_++] = block;
    bytes_ += block.size;
  }

  template <class Evict>
  void clear(const Evict& evict) {
    while (count_ > 0) evict(remove(count_ - 1));
  }

 private:
  Block remove(size_t index) {
    const Block block = blocks_[index];
    std::shift_left(blocks_.begin() + index, blocks_.begin() + count_--, 1);
    bytes_ -= block.size;
    return block;
  }

  std::array<Block, 16> blocks_{};  // the oldest first
  size_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace cupola
