// Words of shared memory whose cells further reads would not change. A tile's words are read many times
// between two barriers, and a cell keeps only two of its readers, so most reads need no more than a look
// here.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "backend/command.h"
#include "backend/host/limits.h"

namespace cupola::host::checker {

class SettledReads {
 public:
  static constexpr unsigned kEveryWarp = kMaxThreadsPerBlock / kWarpSize;

  template <size_t Size>
  bool has(backend::Address address, unsigned warp) const {
    const uint64_t whose = keys_[address / Size % keys_.size()] ^ key_of<Size>(address);
    return std::min(whose ^ kEveryWarp, whose ^ warp) == 0;  // with no branch
  }

  template <size_t Size>
  void add(backend::Address address, unsigned warp) {
    keys_[address / Size % keys_.size()] = key_of<Size>(address) | warp;
    is_empty_ = false;
  }

  // For whenever threads synchronize, or one may have written such a word.
  void clear() {
    if (is_empty_) return;
    is_empty_ = true;
    generation_ = (generation_ + kOneGeneration) % kOneAddress;
    if (generation_ == 0) keys_.fill(0);
  }

 private:
  // From the high bits to the low: the address, the generation, the logarithm of the size, and the warp.
  static constexpr uint64_t kOneSize = 1 << 6, kOneGeneration = 1 << 9, kOneAddress = 1 << 16;

  template <size_t Size>
  uint64_t key_of(backend::Address address) const {
    return address * kOneAddress + generation_ + std::countr_zero(Size) * kOneSize;
  }

  uint64_t generation_ = 0;
  bool is_empty_ = true;
  std::array<uint64_t, 2048> keys_{};
};

}  // namespace cupola::host::checker
