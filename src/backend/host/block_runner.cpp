#include "backend/host/block_runner.h"

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>
#include <utility>

#include "backend/host/lanes.h"
#include "base/error.h"

namespace cupola::host {
namespace {

using cupola_host::Index;

// Splits `lanes` into the sets that have equal keys.
template <class Visitor>
void for_each_group(uint32_t lanes, std::span<const uint32_t, kWarpSize> keys, const Visitor& visit) {
  while (lanes != 0) {
    const uint32_t key = keys[static_cast<size_t>(std::countr_zero(lanes))];
    uint32_t group = 0;
    for_each_lane(lanes, [&](unsigned lane) { group |= keys[lane] == key ? lane_bit(lane) : 0; });
    lanes &= ~group;
    visit(group, key);
  }
}

Index unflatten(uint64_t linear, const Index& extent) {
  const auto [x, y, z] = coordinates_of(linear, {extent.x, extent.y, extent.z});
  return {x, y, z};
}

std::string to_string(const Index& index) { return concat('(', index.x, ", ", index.y, ", ", index.z, ')'); }

backend::FaultKind kind_of(const Crash& crash) {
  if (crash.signal == SIGFPE) return backend::FaultKind::other;
  const bool is_misaligned = crash.signal == SIGBUS || (crash.signal == SIGSEGV && !crash.has_address);
  return is_misaligned ? backend::FaultKind::misaligned_address : backend::FaultKind::bad_address;
}

std::string describe(const Crash& crash, const StackArena& stacks) {
  if (crash.signal == SIGFPE) return "it divided an integer by zero, or the most negative one by -1";
  if (crash.signal == SIGILL || crash.signal == SIGTRAP)
    return "it did something undefined, such as using a null pointer or dividing by zero";
  if (!crash.has_address) return "it used a misaligned or invalid address";
  if (stacks.contains(crash.address)) return "it overflowed its stack";
  const backend::Address address = backend::address_of(crash.address);
  constexpr backend::Address kNearNull = 64 << 10;
  return concat(address < kNearNull ? "it used a null pointer, at address " : "it used the invalid address ",
                to_hex(address));
}

}  // namespace

BlockRunner& BlockRunner::of_this_thread() {
  // Only Cupola's own threads get here, and none of them runs a block while it exits.
  thread_local const auto runner = std::make_unique<BlockRunner>();
  return *runner;
}

BlockRunner::BlockRunner() : Block{} {
  params = params_.data();
  dynamic_shared = dynamic_shared_.data() + kSharedArrayGap;

  grid_barrier = [](Block* block, unsigned thread) {
    if (!block->cooperative)
      block->trap(block, thread, "it synchronized the grid, but the launch is not cooperative", false);
    owner_of(block).grid_is_syncing_ = true;
    block->barrier(block, thread, false);
  };
  part_barrier = [](Block* block, unsigned thread, unsigned number, unsigned count, bool waits,
                    bool predicate) {
    BlockRunner& self = owner_of(block);
    if (number >= kNumberedBarriers) block->trap(block, thread, "a barrier's number must be below 16", false);
    if (count == 0 || count % kWarpSize != 0)
      block->trap(block, thread, "a barrier's count of threads must be a multiple of 32", false);
    self.has_parts_ = true;
    self.warp_of(thread).offered[thread % kWarpSize] =
        std::bit_cast<unsigned long long>(Arrival{count, waits, predicate});
    self.meet(thread, &Warp::arriving, number);
  };
  converge = [](Block* block, unsigned thread, unsigned site) {
    owner_of(block).meet(thread, &Warp::converging, site);
  };
  yield = [](Block* block, unsigned thread) { owner_of(block).meet(thread, &Warp::yielding, 0); };
  keep_step = [](Block* block, unsigned thread, unsigned long long place) {
    owner_of(block).warp_of(thread).offered[thread % kWarpSize] = place;
    owner_of(block).meet(thread, &Warp::stepping, 0);
  };
  trap = [](Block* block, unsigned thread, const char* message, bool is_assertion) {
    BlockRunner& self = owner_of(block);
    self.trapped_thread_ = thread;
    self.trap_message_ = message;
    self.trap_kind_ = is_assertion ? backend::FaultKind::assertion : backend::FaultKind::other;
    self.switch_to(self.home_);
  };
}

void BlockRunner::prepare(const cupola_host::Entry& kernel, const backend::Launch& launch,
                          GridBarrier* grid_barrier_if_cooperative, const backend::FaultLatch& faults) {
  const backend::LaunchShape& shape = launch.shape;
  if (!launch.params.empty()) std::memcpy(params_.data(), launch.params.data(), launch.params.size());
  dynamic_shared_bytes = shape.shared_bytes;
  cooperative = shape.cooperative;
  grid_dim = {shape.grid[0], shape.grid[1], shape.grid[2]};
  block_dim = {shape.block[0], shape.block[1], shape.block[2]};
  function = kernel.address;
  run_threads_ = kernel.run;
  barrier = arrive<false>;
  exchange = offer<false>;
  thread_index = nullptr;
  observer_ = nullptr;
  checks = nullptr;
  grid_barrier_ = grid_barrier_if_cooperative;
  faults_ = &faults;
  thread_count_ = static_cast<unsigned>(backend::volume(shape.block));

  // Only a block that failed leaves threads waiting.
  if (fibers_ == nullptr || waiting_count_ > 0 || trap_message_ != nullptr || crash_ || one_by_one) reset();
}

void BlockRunner::observe(BlockObserver& observer, const cupola_host::Checks& module_checks) {
  barrier = arrive<true>;
  exchange = offer<true>;
  observer_ = &observer;
  checks = &module_checks;
}

SharedLibrary::Range BlockRunner::own_data() const {
  const backend::Address start = backend::address_of(static_cast<const Block*>(this));
  return {start, sizeof(Block)};
}

void BlockRunner::reset() {
  fibers_ = std::make_unique<Fibers>();
  warps_.fill({});
  waiting_count_ = 0;
  arrived_ = agreeing_ = 0;
  grid_is_syncing_ = false;
  trap_message_ = nullptr;
  crash_.reset();
  one_by_one = false;
}

void BlockRunner::run(uint64_t linear_block_index) {
  block_index = unflatten(linear_block_index, grid_dim);
  if (std::exchange(has_parts_, false)) parts_.fill({});
  start_threads();
  while (waiting_count_ > 0) {
    faults_->check();  // a thread may be spinning for one that has crashed
    if (observer_ != nullptr) observer_->on_round();
    if (wake_warps()) continue;
    if (arrived_ < waiting_count_) report_deadlock();
    pass_barrier();
  }
}

void BlockRunner::start_threads() {
  next_turn_ = round_end_ = round_.data();
  first_thread = 0;
  storing_thread = cupola_host::kUnknownThread;
  // The fibers come back here only at the end, or for a fiber that has yet to be made.
  for (is_starting = true; first_thread < thread_count_;) {
    running_thread = cupola_host::kUnknownThread;
    enter(fiber_for_new_threads());
  }
  is_starting = false;
}

Fiber& BlockRunner::fiber_for_new_threads() {
  std::optional<Fiber>& fiber = fibers_->fibers[waiting_count_];
  if (fiber) return *fiber;
  const auto body = [](void* self) {
    for (auto& runner = *static_cast<BlockRunner*>(self);; runner.retire()) runner.run_threads_(&runner);
  };
  const std::span<std::byte> stack = fibers_->stacks.take();
  new (stack.data() + stack.size()) cupola_host::StackTop{this};
  return fiber.emplace(stack, body, this);
}

bool BlockRunner::wake_warps() {
  if (arrived_ == waiting_count_) return false;
  round_end_ = round_.data();
  for (unsigned index = 0; has_parts_ && index * kWarpSize < thread_count_; ++index) finish_arrivals(index);
  for (unsigned index = 0; index * kWarpSize < thread_count_; ++index) {
    Lanes ready = finish_exchanges(index) | std::exchange(warps_[index].released, 0);
    // Lanes that are still moving may yet reach the site that others wait at.
    if (ready == 0) ready = finish_convergence(index);
    if (ready == 0) ready = finish_step(warps_[index]);
    add_to_round(index, ready | std::exchange(warps_[index].yielding, 0));
  }
  if (round_end_ == round_.data()) return false;
  run_round();
  return true;
}

void BlockRunner::pass_barrier() {
  if (std::exchange(grid_is_syncing_, false) &&
      !(observer_ != nullptr ? observer_->wait_for_grid() : grid_barrier_->arrive_and_wait())) {
    abandon("a grid barrier can never complete, because another block has returned");
  }
  if (observer_ != nullptr) observer_->on_barrier_passed();
  arrived_ = 0;
  agreed = std::exchange(agreeing_, 0);
  // If the last round had every thread of the block, and none has returned, it serves again.
  if (waiting_count_ != thread_count_ || round_end_ != round_.data() + thread_count_) {
    round_end_ = round_.data();
    for (unsigned index = 0; index * kWarpSize < thread_count_; ++index)
      add_to_round(index, warps_[index].waiting);
  }
  run_round();
}

// As on a GPU, a warp arrives once all its lanes have, and then counts as 32 threads.
void BlockRunner::finish_arrivals(unsigned index) {
  Warp& warp = warps_[index];
  if (warp.arriving == 0 || warp.arriving != warp.waiting) return;
  const unsigned number = meetings[index].lanes[std::countr_zero(warp.arriving)];
  PartBarrier& part = parts_.at(number);
  bool waits = false;
  for_each_lane(std::exchange(warp.arriving, 0), [&](unsigned lane) {
    const auto arrival = std::bit_cast<Arrival>(warp.offered[lane]);
    if (meetings[index].lanes[lane] != number)
      abandon(concat("the lanes of warp ", index, " are at barriers with different numbers"));
    if (part.wanted != 0 && part.wanted != arrival.count)
      abandon(concat("barrier ", number, " is given counts of both ", part.wanted, " and ", arrival.count,
                     " threads"));
    part.wanted = arrival.count;
    part.agreeing += arrival.predicate ? 1 : 0;
    waits |= arrival.waits;
  });
  if (observer_ != nullptr) observer_->on_warp_arrived(number, index, warp.waiting);
  if (waits) {
    part.waiting_warps |= lane_bit(index);
  } else {
    warp.released = warp.waiting;
  }
  part.arrived += kWarpSize;
  if (part.arrived < part.wanted) return;

  if (observer_ != nullptr) observer_->on_warps_released(number, part.waiting_warps);
  for_each_lane(part.waiting_warps, [&](unsigned other) {
    warps_[other].released = warps_[other].waiting;
    std::ranges::fill(meetings[other].values, part.agreeing);
  });
  part = {};
}

BlockRunner::Lanes BlockRunner::finish_exchanges(unsigned index) {
  Warp& warp = warps_[index];
  cupola_host::Meeting& meeting = meetings[index];
  Lanes ready = 0;
  for_each_group(warp.exchanging, meeting.lanes, [&](Lanes group, Lanes mask) {
    if (group != (mask & warp.waiting)) return;
    ready |= group;
    if (observer_ != nullptr) observer_->on_lanes_met(index, group, warp.waiting);
    for_each_lane(group, [&](unsigned lane) {
      meeting.values[lane] = warp.offered[lane];
      meeting.lanes[lane] = group;
    });
  });
  warp.exchanging &= ~ready;
  return ready;
}

BlockRunner::Lanes BlockRunner::finish_convergence(unsigned index) {
  cupola_host::Meeting& meeting = meetings[index];
  for_each_group(warps_[index].converging, meeting.lanes, [&](Lanes group, uint32_t /*site*/) {
    for_each_lane(group, [&](unsigned lane) { meeting.lanes[lane] = group; });
  });
  return std::exchange(warps_[index].converging, 0);
}

BlockRunner::Lanes BlockRunner::finish_step(Warp& warp) {
  unsigned long long earliest = ~0ULL;
  for_each_lane(warp.stepping, [&](unsigned lane) { earliest = std::min(earliest, warp.offered[lane]); });
  Lanes ready = 0;
  for_each_lane(warp.stepping,
                [&](unsigned lane) { ready |= warp.offered[lane] == earliest ? lane_bit(lane) : 0; });

  // The lanes that are behind may be spinning until one that is ahead acts.
  constexpr unsigned kPatience = 1024;
  if (ready == warp.stepping || ++warp.steps_apart == kPatience) {
    ready = warp.stepping;
    warp.steps_apart = 0;
  }
  warp.stepping &= ~ready;
  return ready;
}

void BlockRunner::add_to_round(unsigned index, Lanes lanes) {
  Turn* end = round_end_;
  for_each_lane(lanes,
                [&](unsigned lane) { *end++ = {warps_[index].fibers[lane], index * kWarpSize + lane}; });
  round_end_ = end;
}

inline void BlockRunner::set_running_thread(unsigned thread) {
  running_thread = thread;
  if (thread_index != nullptr) std::memcpy(thread_index, &indices_[thread], sizeof(Index));
}

void BlockRunner::run_round() {
  next_turn_ = round_.data() + 1;
  set_running_thread(round_[0].thread);
  enter(*round_[0].fiber);
}

void BlockRunner::enter(Fiber& fiber) {
  switch_to(fiber);
  if (crash_) [[unlikely]] {
    report_crash();
  }
  if (trap_message_ != nullptr) [[unlikely]] {
    abandon(concat("thread ", to_string(unflatten(trapped_thread_, block_dim)), ": ", trap_message_),
            trap_kind_);
  }
}

void BlockRunner::report_crash() {
  const std::string cause = describe(crash_.value_or(Crash{}), fibers_->stacks);
  const backend::FaultKind kind = kind_of(crash_.value_or(Crash{}));
  const unsigned thread = find_crashing_thread();
  if (thread == cupola_host::kUnknownThread) abandon("one of its threads: " + cause, kind);
  abandon(concat("thread ", to_string(unflatten(thread, block_dim)), ": ", cause), kind);
}

// A vectorized loop runs several threads at once. To tell which of them crashes, they run again one by one.
// What they write does not matter, since the device is lost.
unsigned BlockRunner::find_crashing_thread() {
  if (running_thread != cupola_host::kUnknownThread) return running_thread;
  if (first_thread + 1 == thread_count_) return first_thread;
  reset();
  one_by_one = true;
  switch_to(fiber_for_new_threads());
  return crash_ ? running_thread : cupola_host::kUnknownThread;
}

void BlockRunner::report_deadlock() {
  const auto* stuck = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.exchanging != 0; });
  if (stuck == warps_.end()) report_unfinished_part();
  const auto lane = static_cast<size_t>(std::countr_zero(stuck->exchanging));
  const auto& masks = meetings[stuck - warps_.data()].lanes;
  if (observer_ != nullptr) {
    const Lanes mask = masks[lane];
    Lanes absent = mask & stuck->waiting;
    for_each_lane(stuck->exchanging,
                  [&](unsigned other) { absent &= masks[other] == mask ? ~lane_bit(other) : ~0U; });
    const auto first = static_cast<unsigned>(stuck - warps_.data()) * kWarpSize;
    observer_->on_deadlock(first + static_cast<unsigned>(lane), mask,
                           first + static_cast<unsigned>(std::countr_zero(absent)));
  }
  abandon(concat("a barrier can never complete: lane ", lane, " of warp ", stuck - warps_.data(),
                 " waits in a warp operation for mask ", to_hex(masks[lane]),
                 ", but some of those lanes wait ",
                 stuck->exchanging != stuck->waiting ? "at __syncthreads()" : "with another mask"));
}

void BlockRunner::report_unfinished_part() {
  const auto* split = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.arriving != 0; });
  if (split != warps_.end()) {
    abandon(concat("a barrier can never complete: some lanes of warp ", split - warps_.data(),
                   " wait at a barrier with a count of threads, and others at __syncthreads()"));
  }
  const auto* part =
      std::ranges::find_if(parts_, [](const PartBarrier& each) { return each.waiting_warps != 0; });
  abandon(concat("a barrier can never complete: barrier ", part - parts_.data(), " waits for ", part->wanted,
                 " threads, but only ", part->arrived, " arrive"));
}

void BlockRunner::abandon(const std::string& cause, backend::FaultKind kind) {
  throw KernelFault(concat("block ", to_string(block_index), ", ", cause), kind);
}

void BlockRunner::on_crash(const Crash& crash) {
  if (running_ == &home_) return;
  crash_ = crash;
  switch_to(home_);
}

template <bool IsObserved>
void BlockRunner::arrive(Block* block, unsigned thread, bool predicate) {
  BlockRunner& self = owner_of(block);
  if (IsObserved) self.observer_->on_barrier(thread);
  ++self.arrived_;
  if (predicate) ++self.agreeing_;
  self.wait(thread);
}

template <bool IsObserved>
void BlockRunner::offer(Block* block, unsigned thread, unsigned mask, unsigned long long value) {
  BlockRunner& self = owner_of(block);
  if (IsObserved) self.observer_->on_warp_operation(thread, mask);
  self.warp_of(thread).offered[thread % kWarpSize] = value;
  // As on a GPU, nobody waits for a lane that is outside its own mask.
  self.meet(thread, &Warp::exchanging, (mask & lane_bit(thread)) != 0 ? mask : lane_bit(thread));
}

inline void BlockRunner::meet(unsigned thread, Lanes Warp::* state, uint32_t key) {
  warp_of(thread).*state |= lane_bit(thread);
  meetings[thread / kWarpSize].lanes[thread % kWarpSize] = key;
  wait(thread);
}

inline void BlockRunner::wait(unsigned thread) {
  if (next_turn_ == round_end_) return is_starting ? wait_first(thread) : switch_to(home_);
  const Turn& turn = *next_turn_++;
  set_running_thread(turn.thread);
  if (next_turn_ != round_end_) next_turn_->fiber->prefetch();
  switch_to(*turn.fiber);
}

// The thread keeps this fiber, and the next fiber carries the loop over the threads on.
void BlockRunner::wait_first(unsigned thread) {
  if (one_by_one) return switch_to(home_);
  Warp& warp = warp_of(thread);
  warp.waiting |= lane_bit(thread);
  warp.fibers[thread % kWarpSize] = running_;
  if (thread_index != nullptr) std::memcpy(&indices_[thread], thread_index, sizeof(Index));
  ++waiting_count_;
  first_thread = thread + 1;
  if (first_thread == thread_count_) return switch_to(home_);
  running_thread = cupola_host::kUnknownThread;
  std::optional<Fiber>& next = fibers_->fibers[waiting_count_];
  switch_to(next ? *next : home_);
}

// The fiber has reached the end of the loop over the threads, or else the thread that kept it has returned.
inline void BlockRunner::retire() {
  if (is_starting) {
    first_thread = thread_count_;
    return switch_to(home_);
  }
  const unsigned thread = running_thread;
  warp_of(thread).waiting &= ~lane_bit(thread);
  --waiting_count_;
  wait(thread);
}

inline void BlockRunner::switch_to(Fiber& next) { std::exchange(running_, &next)->switch_to(next); }

}  // namespace cupola::host
