#include "backend/host/checker/ordering.h"

#include <algorithm>
#include <utility>

#include "backend/host/lanes.h"

namespace cupola::host::checker {
namespace {

const Signal* find_signal(const Signals& signals, backend::Address address) {
  if (signals.empty()) return nullptr;
  const auto found = signals.find(address);
  return found != signals.end() ? &found->second : nullptr;
}

}  // namespace

void BlockOrder::start(uint64_t block) {
  block_ = block;
  start_ = grid_.layout.start_of(block);
  now_ = barrier_ = start_ + kTick;
  end_ = grid_.layout.start_of(block + 1);
  if (std::exchange(has_warp_syncs_, false)) {
    for (Warp& warp : warps_) {
      warp.last_sync = warp.last_whole_sync = 0;
      warp.meetings = nullptr;
    }
    for (Thread& arrived : arrivals_) {
      if (!arrived.known.empty()) arrived = {};
    }
  }
  if (listed_.empty()) return;
  for (const unsigned thread : std::exchange(listed_, {})) {
    threads_[thread] = {};
    warps_[thread / kWarpSize].listed = 0;
  }
  known_ = {};
  fences_ = {};
  last_fence_ = 0;
  signals_.clear();
}

Stamp BlockOrder::tick() {
  // A block that has used up its time counts as ordered from then on, which raises no false alarm.
  if (now_ + kTick == end_) return barrier_ = end_;
  return now_ += kTick;
}

bool BlockOrder::precedes_otherwise(Stamp earlier, unsigned thread) const {
  const uint64_t block = grid_.layout.block_of(earlier);
  if (block != block_) {
    if (!grid_.last_grid_barrier.empty() && earlier < grid_.last_grid_barrier[block]) return true;
  } else if (thread_of(earlier) / kWarpSize == thread / kWarpSize) {
    const Warp& warp = warps_[thread / kWarpSize];
    if (earlier < warp.last_whole_sync) return true;
    if (warp.meetings != nullptr &&
        earlier < (*warp.meetings)[thread % kWarpSize][thread_of(earlier) % kWarpSize])
      return true;
  }
  return !listed_.empty() && (known_.covers(block, earlier) || threads_[thread].known.covers(block, earlier));
}

BlockOrder::Thread& BlockOrder::listed(unsigned thread) {
  if (!threads_[thread].is_listed) {
    listed_.push_back(thread);
    threads_[thread].is_listed = true;
    warps_[thread / kWarpSize].listed |= lane_bit(thread);
  }
  return threads_[thread];
}

void BlockOrder::pass_barrier() {
  barrier_ = tick();
  for (const unsigned index : listed_) {
    Thread& thread = threads_[index];
    // A block that takes a lock as a whole has its fences wherever its barriers allow.
    for (HeldLock& lock : thread.locks) {
      known_.add(std::exchange(lock.awaited, {}));
      lock.fences = lock.device_fences = 2;
    }
    known_.add(std::exchange(thread.known, {}));
    if (thread.fences.any()) fences_.add(std::exchange(thread.fences, {}));
    last_fence_ = std::max(last_fence_, thread.last_fence);
  }
}

void BlockOrder::sync_lanes(unsigned warp_index, Lanes lanes, Lanes live) {
  Warp& warp = warps_[warp_index];
  has_warp_syncs_ = true;
  warp.last_sync = tick();
  if (lanes == live) {
    warp.last_whole_sync = warp.last_sync;
  } else {
    note_meeting(warp, lanes);
  }
  if ((warp.listed & lanes) != 0) share_among(warp_index, lanes);
}

// Each lane that meets also comes after all that the others had met.
void BlockOrder::note_meeting(Warp& warp, Lanes lanes) {
  if (warp.meetings == nullptr) warp.meetings = std::make_unique<decltype(warp.meetings)::element_type>();
  std::array<Stamp, kWarpSize> met{};
  for_each_lane(lanes, [&](unsigned lane) {
    std::ranges::transform(met, (*warp.meetings)[lane], met.begin(), std::ranges::max);
    met[lane] = warp.last_sync;
  });
  for_each_lane(lanes, [&](unsigned lane) { (*warp.meetings)[lane] = met; });
}

void BlockOrder::hand_on(const Thread& from, Thread& to) {
  to.known.add(from.known);
  to.fences.add(from.fences);
  to.last_fence = std::max(to.last_fence, from.last_fence);
}

void BlockOrder::arrive(unsigned barrier, unsigned warp) {
  Horizon own;
  own.raise(Horizon::warp(warp), warps_[warp].last_whole_sync);
  arrivals_.at(barrier).known.add(Knowledge(block_, std::move(own)));
  for_each_lane(warps_[warp].listed,
                [&](unsigned lane) { hand_on(threads_[warp * kWarpSize + lane], arrivals_.at(barrier)); });
}

void BlockOrder::release_warps(unsigned barrier, uint32_t warps) {
  const Thread arrived = std::exchange(arrivals_.at(barrier), {});
  for_each_lane(warps, [&](unsigned warp) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) hand_on(arrived, listed(warp * kWarpSize + lane));
  });
}

void BlockOrder::share_among(unsigned warp, Lanes lanes) {
  Thread all;
  for_each_lane(lanes & warps_[warp].listed,
                [&](unsigned lane) { hand_on(threads_[warp * kWarpSize + lane], all); });
  if (all.known.empty() && !all.fences.any()) return;
  for_each_lane(lanes, [&](unsigned lane) {
    Thread& thread = listed(warp * kWarpSize + lane);
    thread.known = all.known;
    thread.fences = all.fences;
    thread.last_fence = all.last_fence;
  });
}

void BlockOrder::fence(unsigned index, cupola_host::Scope scope) {
  const bool reaches_device = scope != cupola_host::Scope::block;
  Thread& thread = listed(index);
  for (HeldLock& lock : thread.locks) {
    if (reaches_device || lock.is_from_this_block) thread.known.add(std::exchange(lock.awaited, {}));
    ++lock.fences;
    lock.device_fences += reaches_device ? 1 : 0;
  }

  thread.last_fence = tick();
  Fenced fenced{known_};
  fenced.known.add(thread.known);
  fenced.own.raise(Horizon::thread(index), thread.last_fence);
  const Warp& warp = warps_[index / kWarpSize];
  if (warp.meetings != nullptr) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      fenced.own.raise(Horizon::thread(index - index % kWarpSize + lane),
                       (*warp.meetings)[index % kWarpSize][lane]);
  }
  fenced.own.raise(Horizon::warp(index / kWarpSize), warp.last_whole_sync);
  fenced.own.raise(Horizon::kBlock, barrier_);
  thread.fences.block.add(fenced);
  if (reaches_device) thread.fences.device.add(fenced);
}

bool BlockOrder::has_fresh_fence(unsigned index) const {
  return std::max(last_fence_, threads_[index].last_fence) > threads_[index].last_atomic;
}

bool BlockOrder::was_released(const StrongAccess& access) const {
  return find_signal(signals_, access.address) != nullptr ||
         find_signal(grid_.signals, access.address) != nullptr;
}

// The memory model also wants a fence after the read of a flag. But CUDA's own guide shows a last-block
// reduction with none, so only a lock is held to that.
void BlockOrder::acquire(unsigned index, const StrongAccess& access) {
  const Signal* near = find_signal(signals_, access.address);
  const Signal* far = access.in_shared_memory ? nullptr : find_signal(grid_.signals, access.address);
  Knowledge known;
  for (const Signal* signal : {near, far}) {
    if (signal != nullptr) known.add(signal->known);
  }

  if (access.swapped) {
    const bool is_from_this_block = far == nullptr || far->last_block == block_;
    const Signal* last = is_from_this_block && near != nullptr ? near : far;
    std::vector<HeldLock>& locks = listed(index).locks;
    // Many swaps take no lock, and so give none back.
    constexpr size_t kMostHeld = 8;
    std::erase_if(locks, [&](const HeldLock& lock) { return lock.address == access.address; });
    if (locks.size() == kMostHeld) locks.erase(locks.begin());
    locks.push_back({access.address, access.before.value_or(0), {}, is_from_this_block});
    if (last != nullptr && last->is_open_lock) std::swap(locks.back().awaited, known);
  }
  if (!known.empty()) listed(index).known.add(known);
}

void BlockOrder::release(unsigned index, const StrongAccess& access) {
  Thread& thread = threads_[index];
  const auto lock = std::ranges::find_if(thread.locks, [&](const HeldLock& held) {
    return held.address == access.address && held.open_value == access.after;
  });
  const bool unlocks = lock != thread.locks.end();
  // With no fence after a lock was taken, its holder would race with any thread that had taken it first.
  const unsigned fences = unlocks ? lock->fences : 2;
  const unsigned device_fences = unlocks ? lock->device_fences : 2;
  if (unlocks) thread.locks.erase(lock);
  if (!fences_.any() && !thread.fences.any()) return;

  const Stamp after = tick();
  listed(index).last_atomic = access.after ? after : thread.last_atomic;
  const auto leave = [&](Signals& signals, Fenced Fences::* scope, bool is_protected) {
    Fenced fenced = thread.fences.*scope;
    fenced.add(fences_.*scope);
    if (fenced.own.empty()) return;
    Signal& signal = signals[access.address];
    signal.last_block = block_;
    signal.is_open_lock = unlocks;
    if (!is_protected) return;
    if (access.is_signal) fenced.own.raise(Horizon::signals(index), after);
    fenced.known.add(Knowledge(block_, std::move(fenced.own)));
    signal.known.add(fenced.known);
  };
  leave(signals_, &Fences::block, fences >= 2);
  if (!access.in_shared_memory && !access.has_block_scope)
    leave(grid_.signals, &Fences::device, device_fences >= 2);
}

}  // namespace cupola::host::checker
