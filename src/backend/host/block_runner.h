#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "backend/command.h"
#include "backend/fault_latch.h"
#include "backend/host/crash_handler.h"
#include "backend/host/device/cupola/host/abi.cuh"
#include "backend/host/fiber.h"
#include "backend/host/grid_barrier.h"
#include "backend/host/limits.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "params/param.h"

namespace cupola::host {

struct KernelFault : Error {
  KernelFault(const std::string& message, backend::FaultKind fault_kind)
      : Error(CUPOLA_ERROR_DEVICE_FAULT, message), kind(fault_kind) {}
  backend::FaultKind kind;
};

// Follows how the threads of a block wait for each other. The first two calls come from the fiber of that
// thread, and must not throw. What the others throw ends the block.
class BlockObserver : Immovable {
 public:
  virtual void on_barrier(unsigned thread) = 0;
  virtual void on_warp_operation(unsigned thread, uint32_t mask) = 0;

  virtual void on_barrier_passed() = 0;
  // In place of a GridBarrier's `arrive_and_wait`.
  virtual bool wait_for_grid() = 0;
  virtual void on_lanes_met(unsigned warp, uint32_t lanes, uint32_t live) = 0;
  // A whole warp arrives at a numbered barrier. When that has its count, the `warps` that waited go on.
  virtual void on_warp_arrived(unsigned barrier, unsigned warp, uint32_t live) = 0;
  virtual void on_warps_released(unsigned barrier, uint32_t warps) = 0;
  virtual void on_deadlock(unsigned thread, uint32_t mask, unsigned absent_thread) = 0;
  // Before each round of waking threads.
  virtual void on_round() = 0;

 protected:
  ~BlockObserver() = default;
};

// Runs blocks on one OS thread, one at a time.
//
// A block starts as a plain loop over its threads, on one fiber. When a thread has to wait it keeps that
// fiber, and a new one carries the loop on. Once every thread waits or has returned, the runner wakes those
// whose wait is over, in rounds and in order, so a block always runs the same way. Within a round, each
// thread switches straight to the next.
class BlockRunner final : private cupola_host::Block, private CrashCatcher {
 public:
  static BlockRunner& of_this_thread();

  BlockRunner();

  // `grid_barrier` is null unless the launch is cooperative.
  void prepare(const cupola_host::Entry& kernel, const backend::Launch& launch, GridBarrier* grid_barrier,
               const backend::FaultLatch& faults);

  // For a module that was built for checking, until the next `prepare`.
  void observe(BlockObserver& observer, const cupola_host::Checks& module_checks);
  static BlockObserver& observer_of(Block* block) { return *owner_of(block).observer_; }
  Block& block() { return *this; }
  // The part of this object that a module's built-in functions read.
  SharedLibrary::Range own_data() const;
  bool has_stack_at(backend::Address address) const {
    return fibers_->stacks.contains(backend::pointer_to(address));
  }

  // Throws a KernelFault if a thread traps or crashes, or if a wait can never end.
  void run(uint64_t linear_block_index);

 private:
  using Lanes = uint32_t;

  struct Warp {
    Lanes waiting = 0;  // all that have started and not returned
    Lanes exchanging = 0;
    Lanes converging = 0;
    Lanes yielding = 0;
    Lanes stepping = 0;
    Lanes arriving = 0;        // at a numbered barrier
    Lanes released = 0;        // from one
    unsigned steps_apart = 0;  // in a row, in which some lanes were held back
    std::array<Fiber*, kWarpSize> fibers{};
    // A lane's value in an exchange, or its place in a step.
    std::array<unsigned long long, kWarpSize> offered{};
  };

  // What a lane brings to a numbered barrier.
  struct Arrival {
    uint32_t count;
    bool waits, predicate;
    uint16_t padding = 0;
  };

  struct PartBarrier {
    unsigned arrived = 0, wanted = 0, agreeing = 0;  // in threads
    uint32_t waiting_warps = 0;
  };

  struct Fibers {
    StackArena stacks;
    std::array<std::optional<Fiber>, kMaxThreadsPerBlock> fibers;  // each is made when it is first needed
  };

  struct Turn {
    Fiber* fiber;
    unsigned thread;
  };

  void reset();
  void start_threads();
  bool wake_warps();
  void pass_barrier();
  void finish_arrivals(unsigned index);
  Lanes finish_exchanges(unsigned index);
  Lanes finish_convergence(unsigned index);
  static Lanes finish_step(Warp& warp);
  void add_to_round(unsigned index, Lanes lanes);
  void set_running_thread(unsigned thread);
  void run_round();
  void enter(Fiber& fiber);
  Fiber& fiber_for_new_threads();
  [[noreturn]] void report_crash();
  unsigned find_crashing_thread();
  [[noreturn]] void report_deadlock();
  [[noreturn]] void report_unfinished_part();
  [[noreturn]] void abandon(const std::string& cause, backend::FaultKind kind = backend::FaultKind::other);

  // On a fiber.
  static BlockRunner& owner_of(Block* block) { return static_cast<BlockRunner&>(*block); }
  Warp& warp_of(unsigned thread) { return warps_[thread / kWarpSize]; }
  void on_crash(const Crash& crash) override;
  template <bool IsObserved>
  static void arrive(Block* block, unsigned thread, bool predicate);
  template <bool IsObserved>
  static void offer(Block* block, unsigned thread, unsigned mask, unsigned long long value);
  void meet(unsigned thread, Lanes Warp::* state, uint32_t key);
  void wait(unsigned thread);
  void wait_first(unsigned thread);
  void retire();
  void switch_to(Fiber& next);

  void (*run_threads_)(Block*) = nullptr;
  BlockObserver* observer_ = nullptr;
  GridBarrier* grid_barrier_ = nullptr;
  const backend::FaultLatch* faults_ = nullptr;
  unsigned thread_count_ = 0;

  Fiber home_;  // the OS thread's own stack
  Fiber* running_ = &home_;
  // The turns of this round that are still to come.
  Turn* next_turn_ = nullptr;
  Turn* round_end_ = nullptr;
  unsigned trapped_thread_ = 0;
  const char* trap_message_ = nullptr;
  backend::FaultKind trap_kind_ = backend::FaultKind::other;
  std::optional<Crash> crash_;
  unsigned waiting_count_ = 0;
  unsigned arrived_ = 0;   // at the barrier
  unsigned agreeing_ = 0;  // those of them whose predicate held
  bool grid_is_syncing_ = false;
  bool has_parts_ = false;  // this block has used a numbered barrier
  std::array<PartBarrier, kNumberedBarriers> parts_{};

  std::array<Warp, kMaxThreadsPerBlock / kWarpSize> warps_{};
  std::array<Turn, kMaxThreadsPerBlock> round_{};
  std::array<cupola_host::Index, kMaxThreadsPerBlock> indices_{};  // for Block::thread_index
  std::unique_ptr<Fibers> fibers_;
  alignas(1024) std::array<unsigned char, kMaxParamBytes> params_;
  // With a gap on each side, so that the checker can tell an access that is just outside.
  alignas(1024) std::array<unsigned char, kMaxSharedBytes + 2 * kSharedArrayGap> dynamic_shared_;
};

}  // namespace cupola::host
