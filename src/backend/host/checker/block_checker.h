// Checks the blocks that one OS thread runs. The module's hooks and the block runner tell it what they do.
#pragma once

#include "backend/host/block_runner.h"
#include "backend/host/checker/launch_check.h"
#include "backend/host/checker/settled_reads.h"

namespace cupola::host::checker {

// The checker itself has ended the run, with a finding or to start it again.
struct Stopped : std::exception {};

// Its work is in four files: block_checker.cpp follows the threads, accesses.cpp finds where each access
// lands, races.cpp compares it with earlier ones, and copies.cpp follows asynchronous copies.
class BlockChecker final : private BlockObserver {
 public:
  BlockChecker(Run& run, const backend::FaultLatch& faults);

  // Throws Stopped, or the kernel's fault.
  void run(uint64_t block);

 private:
  // What the last access from one place in the code found out, which mostly holds for the next.
  struct alignas(64) Route {
    const void* code = nullptr;
    backend::Address begin = 0, end = 0;  // within one region and one chunk
    Shadow::Chunk* chunk = nullptr;       // null for internal memory
    Allocation* allocation = nullptr;
    Site site = 0;
    bool is_shared = false;
  };

  // One piece of memory that has a cell.
  struct Piece {
    backend::Address address;
    size_t size;
    size_t access_size;
    bool is_shared;
  };

  // A store that conflicts with another. Whether it stores the same value shows only once it has been made.
  struct DoubtfulStore {
    Piece piece;
    Stamp earlier, later;
    std::array<std::byte, 16> before;
  };

  struct PendingAtomic {
    backend::Address address;
    size_t size;
    cupola_host::Atomic operation;
    cupola_host::Scope scope;
    Route route;
    uint64_t before;
    bool was_unwritten;
  };

  // The last write by another thread that a strong read saw.
  struct Observation {
    Stamp write = 0;
    backend::Address address = 0;
    bool was_release = false;
  };

  struct UnfinishedCopy {
    backend::Address address;
    size_t size;
    Site site;
    int64_t group;
  };

  struct Thread {
    uint64_t block = UINT64_MAX;  // that the rest is about
    backend::Address last_polled = 0;
    Site last_polling_site = 0;
    backend::Address last_updated = 0;
    Observation observed;
    int64_t copy_groups = 0;             // that it has committed
    std::vector<UnfinishedCopy> copies;  // the oldest first
  };

  // For Evidence::is_new. Those of cupola_host::Undefined are their own numbers.
  enum Topic : uint8_t { kRace = 16, kSameValue, kUnwritten, kBarrier, kMask, kSharedLimit };

  // block_checker.cpp
  static const cupola_host::Checks kChecks;
  static BlockChecker& of(cupola_host::Block* block);
  template <class Action>
  static void hook(cupola_host::Block* block, const Action& action) noexcept;

  void on_barrier(unsigned thread) override;
  void on_barrier_passed() override;
  bool wait_for_grid() override;
  void on_warp_operation(unsigned thread, uint32_t mask) override;
  void on_lanes_met(unsigned warp, uint32_t lanes, uint32_t live) override;
  void on_warp_arrived(unsigned barrier, unsigned warp, uint32_t live) override;
  void on_warps_released(unsigned barrier, uint32_t warps) override;
  void on_deadlock(unsigned thread, uint32_t mask, unsigned absent_thread) override;
  void on_round() override;

  void fence(cupola_host::Scope scope);
  void undefined(cupola_host::Undefined what, long value, std::string_view type);
  void* allocate(size_t size, size_t alignment);
  void release(backend::Address address);

  unsigned thread() const { return block_.running_thread; }
  Thread& state();
  Site site_at(const void* frame);
  Stamp stamp(Site site, Kind kind = Kind::read) const {
    return stamp_at(order_.now(), thread(), site, kind);
  }
  bool add_footprints();
  void give_way();
  void need_turns();
  void report(backend::Finding finding, std::vector<Evidence::Witness> witnesses);
  [[noreturn]] void report_and_stop(backend::Finding finding, std::vector<Evidence::Witness> witnesses);
  void warn(int topic, cupola_finding_kind kind, Site site, std::string_view action,
            std::string_view summary);

  // accesses.cpp
  static void access_hook(cupola_host::Block* block, const void* address, unsigned long size,
                          cupola_host::Access access, const void* code) noexcept;
  template <size_t Size, bool Stores, bool IsTrial>
  static void plain_hook(cupola_host::Block* block, const void* pointer, const void* code) noexcept;
  template <bool IsTrial>
  static cupola_host::Checks::Plain plain_hooks();
  static cupola_host::Checks::Plain plain_hooks(bool is_trial);
  Route& route_for(const void* code) { return routes_[backend::address_of(code) / 4 % routes_.size()]; }
  Route& route_for(Site site);
  template <size_t Size, bool IsShared, bool IsPrivate>
  static void quick_load(BlockChecker& self, backend::Address address, const Route& route,
                         Page& page) noexcept;
  template <size_t Size, bool IsShared, bool IsPrivate>
  static void quick_store(BlockChecker& self, backend::Address address, const Route& route,
                          Page& page) noexcept;
  // Whether only this block has stamps there, so that those of earlier blocks are leftovers.
  bool is_private(bool is_shared) const { return is_shared || is_trial_; }
  void prepare_write(const Route& route, Page& page, const Piece& piece);
  void access(backend::Address address, size_t size, cupola_host::Access access, const void* code);
  void access_within(const Route& route, backend::Address address, size_t size, cupola_host::Access access);
  void find_route(Route& route, backend::Address address, size_t size, Kind kind);
  std::optional<Region> region_at(backend::Address address, size_t size);
  std::string name_of(backend::Address address, size_t size);
  [[noreturn]] void report_trespass(backend::Address address, size_t size, Stamp stamp,
                                    std::string_view action);
  void count_shared_array(const cupola_host::SharedArray& array, Stamp stamp);
  template <class Visitor>
  void for_each_piece(const Route& route, backend::Address address, size_t size, const Visitor& visit);
  bool is_unwritten(const Route& route, const Page& page, const Cell& cell, const Piece& piece) const;
  void report_unwritten(backend::Address address, size_t size, Stamp stamp);
  void note_pointers(backend::Address address, size_t size);
  void before_atomic(backend::Address address, size_t size, cupola_host::Atomic operation,
                     cupola_host::Scope scope);
  void after_atomic(bool changed);
  bool polls(backend::Address address, Site site);

  // copies.cpp
  void start_copy(backend::Address address, size_t size);
  void await_copies(int groups_left);
  template <class Visitor>
  void for_each_cell(const UnfinishedCopy& copy, const Visitor& visit);

  // races.cpp
  void record(Cell& cell, const Piece& piece, Stamp now);
  void compare(Stamp earlier, Stamp later, const Piece& piece, Stamp last_write);
  bool conflicts(Stamp earlier, Stamp later, const Piece& piece);
  bool follows_signal_from(Stamp earlier, backend::Address address);
  Stamp* slot_for(Cell& cell, Stamp stamp);
  void keep_among_others(Cell& cell, Stamp stamp);
  void observe(const Cell& cell, const StrongAccess& access);
  void settle_stores();
  void report_race(Stamp earlier, Stamp later, const Piece& piece);

  Run& run_;
  BlockRunner& runner_;
  cupola_host::Block& block_;
  cupola_host::Checks checks_ = kChecks;
  const bool is_trial_;
  uint64_t block_index_ = 0;
  std::exception_ptr failure_;

  BlockOrder order_;
  std::optional<BlockRegions> regions_;  // made once the module has run here
  Shadow shared_shadow_;
  Shadow trial_shadow_;
  Shadow& global_shadow_;
  Footprints::Writer footprints_;
  std::array<Route, 1024> routes_;
  SettledReads settled_;
  std::map<Calls, Site> sites_;
  Calls calls_;  // kept for its storage

  std::array<Thread, kMaxThreadsPerBlock> threads_;
  Observation observed_;  // by any thread
  std::vector<DoubtfulStore> doubtful_stores_;
  PendingAtomic atomic_{};
  const Allocation* last_pointed_to_ = nullptr;
  std::set<const cupola_host::SharedArray*> shared_arrays_used_;
  size_t static_shared_bytes_ = 0;
  std::set<std::pair<int, Site>> warned_;

  // Where each thread that waits is, in its fiber's stack.
  std::array<const void*, kMaxThreadsPerBlock> frames_{};
  std::optional<std::pair<unsigned, uint64_t>> first_at_barrier_;  // the thread, and a hash of its calls
  size_t impatience_ = 0;
};

inline BlockChecker& BlockChecker::of(cupola_host::Block* block) {
  return static_cast<BlockChecker&>(BlockRunner::observer_of(block));
}

// No exception can pass through a kernel's frames. The thread traps instead, and `run` throws it again.
template <class Action>
void BlockChecker::hook(cupola_host::Block* block, const Action& action) noexcept {
  BlockChecker& self = of(block);
  try {
    return action(self);
  } catch (const std::exception&) {
    self.failure_ = std::current_exception();
  }
  block->trap(block, block->running_thread, "", false);
}

// Calls visit(page, cell, piece).
template <class Visitor>
void BlockChecker::for_each_piece(const Route& route, backend::Address address, size_t size,
                                  const Visitor& visit) {
  Shadow& shadow = route.is_shared ? shared_shadow_ : global_shadow_;
  // Each thread of a trial would have a shadow of all that the block touches, and turns need only one.
  constexpr size_t kMostPagesInTrial = size_t{1} << 15;
  if (trial_shadow_.page_count() > kMostPagesInTrial) need_turns();
  for (const backend::Address end = address + size; address < end;) {
    const backend::Address page_end = std::min(end, page_start(address) + kPageSize);
    Page& page = shadow.page_for(*route.chunk, address, page_end - address);
    for (; address < page_end; address += page.piece())
      visit(page, page.cell_at(address), Piece{address, page.piece(), size, route.is_shared});
  }
}

std::string_view action_of(Kind kind);

}  // namespace cupola::host::checker
