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

using cupola_host::Gathered;
using cupola_host::Index;

// Splits `lanes` into the sets that have equal keys.
template <class Visitor>
void for_each_group(uint32_t lanes, const std::array<uint32_t, kWarpSize>& keys, const Visitor& visit) {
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

  barrier = [](Block* block, unsigned thread, bool predicate) {
    BlockRunner& self = owner_of(block);
    if (self.observer_ != nullptr) self.observer_->on_barrier(thread);
    ++self.arriving_.arrived;
    self.arriving_.agreed += predicate ? 1 : 0;
    self.wait(thread);
    return self.passed_;
  };
  grid_barrier = [](Block* block, unsigned thread) {
    if (!block->cooperative)
      block->trap(block, thread, "it synchronized the grid, but the launch is not cooperative", false);
    owner_of(block).grid_is_syncing_ = true;
    block->barrier(block, thread, false);
  };
  exchange = [](Block* block, unsigned thread, unsigned mask, unsigned long long value) {
    BlockRunner& self = owner_of(block);
    if (self.observer_ != nullptr) self.observer_->on_warp_operation(thread, mask);
    Warp& warp = self.warp_of(thread);
    warp.offered[thread % kWarpSize] = value;
    // As on a GPU, nobody waits for a lane that is outside its own mask.
    const Lanes lanes =
        self.meet(thread, &Warp::exchanging, (mask & lane_bit(thread)) != 0 ? mask : lane_bit(thread));
    return Gathered{warp.gathered.data(), lanes};
  };
  converge = [](Block* block, unsigned thread, unsigned site) {
    return owner_of(block).meet(thread, &Warp::converging, site);
  };
  yield = [](Block* block, unsigned thread) { owner_of(block).meet(thread, &Warp::yielding, 0); };
  keep_step = [](Block* block, unsigned thread, unsigned long long place) {
    owner_of(block).warp_of(thread).offered[thread % kWarpSize] = place;
    owner_of(block).meet(thread, &Warp::stepping, 0);
  };
  trap = [](Block* block, unsigned thread, const char* message, bool is_assertion) {
    owner_of(block).trap_message_ = message;
    owner_of(block).trap_kind_ = is_assertion ? backend::FaultKind::assertion : backend::FaultKind::other;
    owner_of(block).wait(thread);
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
  observer_ = nullptr;
  checks = nullptr;
  grid_barrier_ = grid_barrier_if_cooperative;
  faults_ = &faults;
  thread_count_ = static_cast<unsigned>(backend::volume(shape.block));

  // Only a block that failed leaves threads waiting.
  if (fibers_ == nullptr || waiting_count_ > 0 || trap_message_ != nullptr || crash_ || one_by_one) reset();
}

void BlockRunner::observe(BlockObserver& observer, const cupola_host::Checks& module_checks) {
  observer_ = &observer;
  checks = &module_checks;
}

SharedLibrary::Range BlockRunner::own_data() const {
  const backend::Address start = backend::address_of(static_cast<const Block*>(this));
  return {start, backend::address_of(&warps_.back() + 1) - start};
}

void BlockRunner::reset() {
  fibers_ = std::make_unique<Fibers>();
  warps_.fill({});
  waiting_count_ = 0;
  arriving_ = {};
  grid_is_syncing_ = false;
  trap_message_ = nullptr;
  crash_.reset();
  one_by_one = false;
}

void BlockRunner::run(uint64_t linear_block_index) {
  block_index = unflatten(linear_block_index, grid_dim);
  start_threads();
  while (waiting_count_ > 0) {
    faults_->check();  // a thread may be spinning for one that has crashed
    if (observer_ != nullptr) observer_->on_round();
    if (wake_warps()) continue;
    if (arriving_.arrived < waiting_count_) report_deadlock();
    pass_barrier();
  }
}

void BlockRunner::start_threads() {
  for (first_thread = 0; first_thread < thread_count_; first_thread = waiter_ + 1) {
    Fiber& fiber = fiber_for_new_threads();
    running_thread = cupola_host::kUnknownThread;
    switch_to(fiber);
    if (waiter_ == kNobody) return;
    Warp& warp = warp_of(waiter_);
    warp.waiting |= lane_bit(waiter_);
    warp.fibers[waiter_ % kWarpSize] = &fiber;
    ++waiting_count_;
  }
}

Fiber& BlockRunner::fiber_for_new_threads() {
  std::deque<Fiber>& fibers = fibers_->fibers;
  if (waiting_count_ < fibers.size()) return fibers[waiting_count_];
  const auto body = [](void* self) {
    auto& runner = *static_cast<BlockRunner*>(self);
    runner.run_threads_(&runner);
  };
  return fibers.emplace_back(fibers_->stacks.take(), body, this);
}

bool BlockRunner::wake_warps() {
  bool woke = false;
  for (Warp& warp : std::span(warps_).first(divide_rounding_up(thread_count_, kWarpSize))) {
    Lanes ready = finish_exchanges(warp);
    // Lanes that are still moving may yet reach the site that others wait at.
    if (ready == 0) ready = finish_convergence(warp);
    if (ready == 0) ready = finish_step(warp);
    ready |= std::exchange(warp.yielding, 0);
    woke |= ready != 0;
    wake(warp, ready);
  }
  return woke;
}

void BlockRunner::pass_barrier() {
  if (std::exchange(grid_is_syncing_, false) &&
      !(observer_ != nullptr ? observer_->wait_for_grid() : grid_barrier_->arrive_and_wait())) {
    abandon("a grid barrier can never complete, because another block has returned");
  }
  if (observer_ != nullptr) observer_->on_barrier_passed();
  passed_ = std::exchange(arriving_, {});
  for (Warp& warp : warps_) wake(warp, warp.waiting);
}

BlockRunner::Lanes BlockRunner::finish_exchanges(Warp& warp) {
  Lanes ready = 0;
  for_each_group(warp.exchanging, warp.keys, [&](Lanes group, Lanes mask) {
    if (group != (mask & warp.waiting)) return;
    ready |= group;
    if (observer_ != nullptr)
      observer_->on_lanes_met(static_cast<unsigned>(&warp - warps_.data()), group, warp.waiting);
    for_each_lane(group, [&](unsigned lane) {
      warp.gathered[lane] = warp.offered[lane];
      warp.keys[lane] = group;
    });
  });
  warp.exchanging &= ~ready;
  return ready;
}

BlockRunner::Lanes BlockRunner::finish_convergence(Warp& warp) {
  for_each_group(warp.converging, warp.keys, [&](Lanes group, uint32_t /*site*/) {
    for_each_lane(group, [&](unsigned lane) { warp.keys[lane] = group; });
  });
  return std::exchange(warp.converging, 0);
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

void BlockRunner::wake(Warp& warp, Lanes lanes) {
  const auto first = static_cast<unsigned>(&warp - warps_.data()) * kWarpSize;
  for_each_lane(lanes, [&](unsigned lane) {
    running_thread = first + lane;
    switch_to(*warp.fibers[lane]);
    if (waiter_ != kNobody) return;
    warp.waiting &= ~lane_bit(lane);
    --waiting_count_;
  });
}

void BlockRunner::switch_to(Fiber& fiber) {
  resume(fiber);
  if (crash_) [[unlikely]] {
    report_crash();
  }
  if (trap_message_ != nullptr) [[unlikely]] {
    abandon(concat("thread ", to_string(unflatten(waiter_, block_dim)), ": ", trap_message_), trap_kind_);
  }
}

void BlockRunner::resume(Fiber& fiber) {
  running_ = &fiber;
  waiter_ = kNobody;
  fiber.resume();
  running_ = nullptr;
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
  resume(fiber_for_new_threads());
  return crash_ ? running_thread : cupola_host::kUnknownThread;
}

void BlockRunner::report_deadlock() {
  const auto* stuck = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.exchanging != 0; });
  const auto lane = static_cast<size_t>(std::countr_zero(stuck->exchanging));
  if (observer_ != nullptr) {
    const Lanes mask = stuck->keys[lane];
    Lanes absent = mask & stuck->waiting;
    for_each_lane(stuck->exchanging,
                  [&](unsigned other) { absent &= stuck->keys[other] == mask ? ~lane_bit(other) : ~0U; });
    const auto first = static_cast<unsigned>(stuck - warps_.data()) * kWarpSize;
    observer_->on_deadlock(first + static_cast<unsigned>(lane), mask,
                           first + static_cast<unsigned>(std::countr_zero(absent)));
  }
  abandon(concat("a barrier can never complete: lane ", lane, " of warp ", stuck - warps_.data(),
                 " waits in a warp operation for mask ", to_hex(stuck->keys[lane]),
                 ", but some of those lanes wait ",
                 stuck->exchanging != stuck->waiting ? "at __syncthreads()" : "with another mask"));
}

void BlockRunner::abandon(const std::string& cause, backend::FaultKind kind) {
  throw KernelFault(concat("block ", to_string(block_index), ", ", cause), kind);
}

void BlockRunner::on_crash(const Crash& crash) {
  if (running_ == nullptr) return;
  crash_ = crash;
  running_->abandon();
}

void BlockRunner::wait(unsigned thread) {
  waiter_ = thread;
  running_->suspend();
}

BlockRunner::Lanes BlockRunner::meet(unsigned thread, Lanes Warp::* state, uint32_t key) {
  Warp& warp = warp_of(thread);
  warp.*state |= lane_bit(thread);
  warp.keys[thread % kWarpSize] = key;
  wait(thread);
  return warp.keys[thread % kWarpSize];
}

}  // namespace cupola::host
