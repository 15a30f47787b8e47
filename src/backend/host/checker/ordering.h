// Happens-before, for the threads of the block that one OS thread is running.
//
// Barriers and warp operations order whole groups, so a time for the block and one for each warp say most of
// it. Only threads that use fences have more: a fence notes what its thread has done and knows, a later
// strong write leaves that at its address, and a strong read of the address picks it up.
#pragma once

#include <optional>
#include <unordered_map>

#include "backend/command.h"
#include "backend/host/checker/knowledge.h"
#include "backend/host/device/cupola/host/abi.cuh"

namespace cupola::host::checker {

// What has been left at a flag or a lock.
struct Signal {
  Knowledge known;
  uint64_t last_block = 0;
  bool is_open_lock = false;
};
using Signals = std::unordered_map<backend::Address, Signal>;

// What the blocks of a launch share. Only blocks that take turns change it.
struct GridOrder {
  explicit GridOrder(uint64_t blocks) : layout(blocks) {}

  StampLayout layout;
  Signals signals;
  std::vector<Stamp> last_grid_barrier;  // each block's time at it
};

// A strong access that writes, or reads, or both.
struct StrongAccess {
  backend::Address address;
  bool in_shared_memory;
  bool has_block_scope;
  bool is_signal = true;                  // or else a volatile write that may be of data
  bool swapped = false;                   // it is a compare-and-swap that succeeded
  std::optional<uint64_t> before, after;  // the values, of an atomic
};

class BlockOrder {
 public:
  using Lanes = uint32_t;

  explicit BlockOrder(GridOrder& grid) : grid_(grid) {}

  void start(uint64_t block);

  Stamp now() const { return now_; }
  // Returns a time that is after all accesses so far, and not after any later one.
  Stamp tick();

  bool is_of_this_block(Stamp stamp) const { return stamp - start_ < end_ - start_; }
  // The same, where no later block can have left a stamp. It is false for no access.
  bool is_since_start(Stamp stamp) const { return stamp > start_; }
  bool is_before_barrier(Stamp stamp) const { return stamp < barrier_; }
  bool has_warp_syncs() const { return has_warp_syncs_; }
  // A quick form of `precedes`, which may say no in error. With `has_leftovers`, so are all earlier blocks'
  // stamps.
  bool clearly_precedes(Stamp stamp, unsigned thread, bool has_leftovers) const {
    if (!has_leftovers && !is_of_this_block(stamp)) return stamp == 0;
    return stamp < barrier_ || thread_of(stamp) == thread;
  }
  // Whether it is this block's, and nothing has synchronized `thread` with its warp since.
  bool is_recent(Stamp stamp, unsigned thread, bool has_leftovers) const {
    const Stamp since = std::max(barrier_, warps_[thread / kWarpSize].last_sync);
    return stamp >= since && (has_leftovers || stamp < end_);
  }
  // Whether `earlier` happens before what `thread` does now.
  bool precedes(Stamp earlier, unsigned thread) const {
    if (is_of_this_block(earlier) && (earlier < barrier_ || thread_of(earlier) == thread)) return true;
    return precedes_otherwise(earlier, thread);
  }

  void pass_barrier();
  void sync_lanes(unsigned warp, Lanes lanes, Lanes live);
  // At a numbered barrier, after the warp's lanes have met. The warps that it releases come after all that
  // arrived.
  void arrive(unsigned barrier, unsigned warp);
  void release_warps(unsigned barrier, uint32_t warps);
  void fence(unsigned index, cupola_host::Scope scope);

  // Whether a fence has come before the thread since its last atomic write.
  bool has_fresh_fence(unsigned index) const;
  void acquire(unsigned index, const StrongAccess& access);
  void release(unsigned index, const StrongAccess& access);
  bool was_released(const StrongAccess& access) const;

 private:
  // What a fence has made ready for other threads to see.
  struct Fenced {
    void add(const Fenced& other) {
      known.add(other.known);
      own.raise(other.own);
    }

    Knowledge known;
    Horizon own;
  };
  struct Fences {
    bool any() const { return !block.own.empty(); }
    void add(const Fences& other) {
      block.add(other.block);
      device.add(other.device);
    }

    Fenced block, device;
  };

  // A lock that a thread holds. It needs a fence after it is taken, and another before it is given back.
  struct HeldLock {
    backend::Address address;
    uint64_t open_value;
    Knowledge awaited;  // what the next fence acquires
    bool is_from_this_block = false;
    unsigned fences = 0, device_fences = 0;
  };

  struct Thread {
    bool is_listed = false;
    Stamp last_fence = 0;
    Stamp last_atomic = 0;
    Knowledge known;
    Fences fences;
    std::vector<HeldLock> locks;
  };

  struct Warp {
    Stamp last_sync = 0;
    Stamp last_whole_sync = 0;
    Lanes listed = 0;
    // For each lane, its last meeting with each other lane. It is made when only some lanes meet.
    std::unique_ptr<std::array<std::array<Stamp, kWarpSize>, kWarpSize>> meetings;
  };

  bool precedes_otherwise(Stamp earlier, unsigned thread) const;
  Thread& listed(unsigned thread);
  void note_meeting(Warp& warp, Lanes lanes);
  void share_among(unsigned warp, Lanes lanes);
  static void hand_on(const Thread& from, Thread& to);

  GridOrder& grid_;
  uint64_t block_ = 0;
  Stamp start_ = 0, end_ = 0, now_ = 0, barrier_ = 0;
  std::array<Warp, kMaxThreadsPerBlock / kWarpSize> warps_;
  bool has_warp_syncs_ = false;

  // What barriers have given to all of the block's threads.
  Knowledge known_;
  Fences fences_;
  Stamp last_fence_ = 0;
  Signals signals_;  // for this block's threads alone

  std::array<Thread, kNumberedBarriers> arrivals_;  // what the warps have brought to each
  std::array<Thread, kMaxThreadsPerBlock> threads_;
  std::vector<unsigned> listed_;  // the threads that have any state
};

}  // namespace cupola::host::checker
