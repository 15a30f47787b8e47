// An access, in the 64 bits that the checker remembers of it.
#pragma once

#include <bit>
#include <cstdint>

namespace cupola::host::checker {

// From the high bits to the low: the block, the time in that block, the thread, the site and the kind. So the
// stamps of one block are a range of numbers, in which earlier ones are smaller. Zero is no access.
using Stamp = uint64_t;

// Stands for a place in the code. `Sites` hands them out.
using Site = uint32_t;

// The odd ones write. All from volatile_read on are "strong": they may be how threads signal each other.
enum class Kind : uint8_t {
  write = 1,
  read = 2,
  unfinished_copy = 3,  // an asynchronous one, which not even its own thread comes after
  volatile_read = 4,
  volatile_write = 5,
  flag_write = 7,  // a volatile write after a fence that no atomic has made use of
  atomic_read = 8,
  atomic_write = 9,
  block_atomic_read = 10,
  block_atomic_write = 11,
};

constexpr unsigned kSiteShift = 4;
constexpr unsigned kThreadShift = 19;
constexpr unsigned kTimeShift = 29;
constexpr Site kMostSites = 1U << (kThreadShift - kSiteShift);
constexpr Stamp kTick = Stamp{1} << kTimeShift;

constexpr bool writes(Kind kind) { return (static_cast<unsigned>(kind) & 1) != 0; }
constexpr bool is_strong(Kind kind) { return kind >= Kind::volatile_read; }
constexpr bool is_atomic(Kind kind) { return kind >= Kind::atomic_read; }
constexpr bool has_block_scope(Kind kind) { return kind >= Kind::block_atomic_read; }

constexpr Kind kind_of(Stamp stamp) { return static_cast<Kind>(stamp % (1U << kSiteShift)); }
constexpr Site site_of(Stamp stamp) { return (stamp >> kSiteShift) % kMostSites; }
constexpr unsigned thread_of(Stamp stamp) { return (stamp % kTick) >> kThreadShift; }
// With the block.
constexpr Stamp time_of(Stamp stamp) { return stamp - stamp % kTick; }

constexpr Stamp stamp_at(Stamp time, unsigned thread, Site site, Kind kind) {
  return time | Stamp{thread} << kThreadShift | Stamp{site} << kSiteShift | static_cast<Stamp>(kind);
}

// The block takes as few bits as the grid allows, which leaves the rest to the time.
class StampLayout {
 public:
  static constexpr uint64_t kMostBlocks = (uint64_t{1} << 31) - 1;

  explicit StampLayout(uint64_t blocks) : shift_(64 - static_cast<unsigned>(std::bit_width(blocks))) {}

  uint64_t block_of(Stamp stamp) const { return stamp >> shift_; }
  Stamp start_of(uint64_t block) const { return block << shift_; }

 private:
  unsigned shift_;
};

}  // namespace cupola::host::checker
