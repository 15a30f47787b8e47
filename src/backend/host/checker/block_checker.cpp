#include "backend/host/checker/block_checker.h"

#include "backend/host/lanes.h"
#include "base/process.h"

namespace cupola::host::checker {

using backend::Address;
using cupola_host::Block;
using cupola_host::Scope;
using cupola_host::Undefined;

const cupola_host::Checks BlockChecker::kChecks = {
    .access = access_hook,
    .before_atomic =
        [](Block* block, const void* address, unsigned size, cupola_host::Atomic operation, Scope scope) {
          hook(block, [&](BlockChecker& self) {
            self.before_atomic(backend::address_of(address), size, operation, scope);
          });
        },
    .after_atomic =
        [](Block* block, bool changed) {
          hook(block, [&](BlockChecker& self) { self.after_atomic(changed); });
        },
    .fence = [](Block* block, Scope scope) { hook(block, [&](BlockChecker& self) { self.fence(scope); }); },
    .start_copy =
        [](Block* block, const void* address, unsigned size) {
          hook(block, [&](BlockChecker& self) { self.start_copy(backend::address_of(address), size); });
        },
    .commit_copies = [](Block* block) { ++of(block).state().copy_groups; },
    .await_copies =
        [](Block* block, int groups_left) {
          hook(block, [&](BlockChecker& self) { self.await_copies(groups_left); });
        },
    .undefined =
        [](Block* block, Undefined what, long value, const char* type) {
          hook(block, [&](BlockChecker& self) { self.undefined(what, value, type); });
        },
    .before_output = [](Block* block) { hook(block, [](BlockChecker& self) { self.need_turns(); }); },
    .allocate =
        [](Block* block, unsigned long size, unsigned long alignment) {
          void* memory = nullptr;
          hook(block, [&](BlockChecker& self) { memory = self.allocate(size, alignment); });
          return memory;
        },
    .release =
        [](Block* block, void* memory) {
          hook(block, [&](BlockChecker& self) { self.release(backend::address_of(memory)); });
        },
};

BlockChecker::BlockChecker(Run& run, const backend::FaultLatch& faults)
    : run_(run),
      runner_(BlockRunner::of_this_thread()),
      block_(runner_.block()),
      is_trial_(run.is_trial()),
      order_(run.order),
      global_shadow_(is_trial_ ? trial_shadow_ : run.shadow),
      footprints_(run.footprints) {
  runner_.prepare(run.kernel.entry, run.launch, nullptr, faults);
  checks_.plain = plain_hooks(is_trial_);
  runner_.observe(*this, checks_);
}

void BlockChecker::run(uint64_t block) {
  if (run_.is_stopped) throw Stopped();
  block_index_ = block;
  order_.start(block);
  settled_.clear();
  observed_ = {};
  impatience_ = 0;
  try {
    runner_.run(block);
    settle_stores();
  } catch (const std::exception&) {
    add_footprints();  // so that its writes are undone too
    if (failure_) std::rethrow_exception(failure_);
    throw;
  }
  if (!add_footprints()) throw Stopped();
}

bool BlockChecker::add_footprints() {
  bool is_apart = true;
  trial_shadow_.for_each(
      [&](Address start, const Page& page) { is_apart &= footprints_.add(start, page.uses); });
  trial_shadow_.recycle();
  return is_apart;
}

BlockChecker::Thread& BlockChecker::state() {
  Thread& own = threads_[thread()];
  if (own.block != block_index_) own = {block_index_};
  return own;
}

Site BlockChecker::site_at(const void* frame) {
  constexpr size_t kMostCalls = 12;
  calls_.clear();
  run_.kernel.module.for_each_call(frame, [&](Address call) {
    if (calls_.size() < kMostCalls) calls_.push_back(call);
  });
  const auto known = sites_.find(calls_);
  return known != sites_.end() ? known->second : sites_[calls_] = run_.evidence.site_of(calls_);
}

void BlockChecker::need_turns() {
  if (is_trial_) throw Stopped();
}

void BlockChecker::report(backend::Finding finding, std::vector<Evidence::Witness> witnesses) {
  need_turns();
  run_.evidence.add(std::move(finding), std::move(witnesses));
}

void BlockChecker::report_and_stop(backend::Finding finding, std::vector<Evidence::Witness> witnesses) {
  report(std::move(finding), std::move(witnesses));
  run_.is_stopped = true;
  throw Stopped();
}

void BlockChecker::warn(int topic, cupola_finding_kind kind, Site site, std::string_view action,
                        std::string_view summary) {
  if (!warned_.emplace(topic, site).second || !run_.evidence.is_new(topic, site)) return;
  run_.evidence.add({.kind = kind, .is_warning = true, .summary = std::string(summary)},
                    {{std::string(action), stamp_at(0, 0, site, Kind::read)}});
}

void BlockChecker::on_barrier(unsigned thread) {
  hook(&runner_.block(), [&](BlockChecker&) {
    frames_[thread] = block_.frame;
    uint64_t hash = 0;
    run_.kernel.module.for_each_call(block_.frame,
                                     [&](Address call) { hash = (hash + call) * 0x9E3779B97F4A7C15; });
    if (!first_at_barrier_) first_at_barrier_ = {thread, hash};
    const auto [first, first_hash] = *first_at_barrier_;
    if (hash == first_hash) return;
    const Site one = site_at(frames_[first]);
    const Site other = site_at(frames_[thread]);
    if (!run_.evidence.is_new(kBarrier, one, other)) return;
    report({.kind = CUPOLA_FINDING_BARRIER,
            .summary = "threads of a block meet at different barriers",
            .advice = "each thread that has not returned must reach the same __syncthreads()"},
           {{"barrier", stamp_at(order_.now(), first, one, Kind::read)}, {"barrier", stamp(other)}});
  });
}

void BlockChecker::on_barrier_passed() {
  first_at_barrier_.reset();
  settled_.clear();
  order_.pass_barrier();
}

bool BlockChecker::wait_for_grid() {
  const uint64_t blocks = backend::volume(run_.launch.shape.grid);
  const uint64_t passed = run_.grid_barriers_passed;
  run_.arrivals.resize(blocks);
  run_.arrivals[block_index_] = order_.tick();
  if (++run_.arrived == blocks) {
    run_.order.last_grid_barrier = run_.arrivals;
    run_.arrived = 0;
    ++run_.grid_barriers_passed;
  }
  while (run_.grid_barriers_passed == passed && !run_.has_finished_block) give_way();
  return run_.grid_barriers_passed != passed;
}

void BlockChecker::on_warp_operation(unsigned thread, uint32_t mask) {
  frames_[thread] = block_.frame;
  if ((mask & lane_bit(thread)) != 0) return;
  hook(&runner_.block(), [&](BlockChecker&) {
    const Site site = site_at(block_.frame);
    if (!run_.evidence.is_new(kMask, site)) return;
    report({.kind = CUPOLA_FINDING_WARP_OPERATION,
            .summary = concat("a warp operation's mask, ", to_hex(mask), ", leaves out its caller, lane ",
                              thread % kWarpSize)},
           {{"call", stamp(site)}});
  });
}

void BlockChecker::on_lanes_met(unsigned warp, uint32_t lanes, uint32_t live) {
  settled_.clear();
  order_.sync_lanes(warp, lanes, live);
}

void BlockChecker::on_warp_arrived(unsigned barrier, unsigned warp, uint32_t live) {
  on_lanes_met(warp, live, live);
  order_.arrive(barrier, warp);
}

void BlockChecker::on_warps_released(unsigned barrier, uint32_t warps) {
  order_.release_warps(barrier, warps);
}

void BlockChecker::on_deadlock(unsigned thread, uint32_t mask, unsigned absent_thread) {
  const auto waiting = [&](unsigned index) {
    return stamp_at(order_.now(), index, site_at(frames_[index]), Kind::read);
  };
  report_and_stop(
      {.kind = CUPOLA_FINDING_WARP_OPERATION,
       .summary = concat("a warp operation's mask, ", to_hex(mask), ", has lane ", absent_thread % kWarpSize,
                         ", which never arrives"),
       .advice = "each lane of the mask that has not returned must make the call, with the same mask"},
      {{"call", waiting(thread)}, {"wait", waiting(absent_thread)}});
}

void BlockChecker::on_round() {
  if (run_.is_stopped) throw Stopped();
  // A block that has read the same flag thousands of times may be waiting for one that has not started.
  constexpr size_t kPatience = size_t{1} << 22;
  if (!is_trial_) impatience_ += 16;
  if (impatience_ < kPatience) return;
  need_turns();
  impatience_ = 0;
  give_way();
}

void BlockChecker::give_way() {
  settle_stores();
  run_.turns->pass();
  if (run_.is_stopped) throw Stopped();
  routes_.fill({});  // another block may have freed memory
}

void BlockChecker::fence(Scope scope) {
  if (scope != Scope::block) need_turns();
  order_.fence(thread(), scope);
}

void BlockChecker::undefined(Undefined what, long value, std::string_view quoted_type) {
  const Site site = site_at(block_.frame);
  const auto topic = static_cast<int>(what);
  const auto address = static_cast<Address>(value);
  const auto type = [&] { return concat('`', quoted_type.substr(1, quoted_type.find('\'', 1) - 1), '`'); };
  switch (what) {
    case Undefined::wide_shift:
      return warn(topic, CUPOLA_FINDING_ARITHMETIC, site, "shift",
                  "a shift by a negative count, or by the type's width or more");
    case Undefined::cast_out_of_range:
      return warn(topic, CUPOLA_FINDING_ARITHMETIC, site, "cast",
                  "a cast of a float that is out of the integer type's range");
    case Undefined::shuffle_from_absent_lane:
      return warn(topic, CUPOLA_FINDING_WARP_OPERATION, site, "shuffle",
                  "a shuffle from a lane that takes no part");
    case Undefined::division_by_zero:
      report_and_stop({.kind = CUPOLA_FINDING_ARITHMETIC, .summary = "integer division by zero"},
                      {{"division", stamp(site)}});
    case Undefined::index_out_of_bounds:
      report_and_stop({.kind = CUPOLA_FINDING_BAD_ACCESS,
                       .summary = concat("index ", value, " is out of bounds for an array of type ", type())},
                      {{"access", stamp(site)}});
    case Undefined::misaligned:
      report_and_stop({.kind = CUPOLA_FINDING_BAD_ACCESS,
                       .summary = concat("misaligned access of a ", type(), " at ", name_of(address, 1)),
                       .memory = name_of(address, 1),
                       .advice = concat("its address is a multiple of only ", address & -address),
                       .fault = backend::FaultKind::misaligned_address},
                      {{"access", stamp(site)}});
    case Undefined::outside_object:
      if (!region_at(address, 1) && regions_->explain(address, 1))
        report_trespass(address, 1, stamp(site), "access");
      report_and_stop({.kind = CUPOLA_FINDING_BAD_ACCESS,
                       .summary = concat("an access of a ", type(),
                                         " is outside the variable that its pointer came from")},
                      {{"access", stamp(site)}});
  }
}

void* BlockChecker::allocate(size_t size, size_t alignment) {
  need_turns();
  const auto address = per_process<Ledger>().allocate_for_kernel(size, alignment);
  if (address) global_shadow_.forget(*address, size);
  return backend::pointer_to(address.value_or(0));
}

void BlockChecker::release(Address address) {
  if (address == 0) return;
  need_turns();
  settle_stores();
  routes_.fill({});
  if (per_process<Ledger>().release_for_kernel(address)) return;
  report_and_stop({.kind = CUPOLA_FINDING_BAD_ACCESS,
                   .summary = "free of memory that has been freed already, or that no kernel's malloc gave"},
                  {{"free", stamp(site_at(block_.frame))}});
}

}  // namespace cupola::host::checker
