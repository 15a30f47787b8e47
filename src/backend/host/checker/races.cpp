// Compares an access with those that its memory's cell remembers.
#include <algorithm>
#include <cstring>

#include "backend/host/checker/block_checker.h"

namespace cupola::host::checker {

using backend::Address;

std::string_view action_of(Kind kind) {
  if (is_atomic(kind)) return "atomic";
  if (kind == Kind::unfinished_copy) return "copy";
  return writes(kind) ? "write" : "read";
}

void BlockChecker::record(Cell& cell, const Piece& piece, Stamp now) {
  const Kind kind = kind_of(now);
  const auto current = [&](Stamp& slot) {
    if (is_private(piece.is_shared) && !order_.is_of_this_block(slot)) slot = 0;
    return slot;
  };
  const Stamp last_write = current(cell.write);
  const bool is_after_write = last_write == 0 || order_.precedes(last_write, thread());
  if (!is_after_write) compare(last_write, now, piece, last_write);

  for (Stamp& slot : cell.others) {
    const Stamp other = current(slot);
    if (other == 0 || !(writes(kind) || writes(kind_of(other)))) continue;
    if (kind_of(other) == Kind::unfinished_copy) {
      // Otherwise it has been compared with the copy's store, above.
      if (is_after_write) report_race(other, now, piece);
    } else if (!order_.precedes(other, thread())) {
      compare(other, now, piece, is_after_write ? 0 : last_write);
    } else if (!writes(kind) && !is_strong(kind)) {
      // A read follows this atomic, which so is the write that later reads must follow too.
      cell.write = other;
      slot = 0;
    } else if (!is_atomic(kind) && writes(kind)) {
      slot = 0;
    }
  }

  if (!writes(kind)) return keep_among_others(cell, now);
  // An atomic does not hide a plain write from the other threads' atomics.
  if (is_atomic(kind) && last_write != 0 && !is_atomic(kind_of(last_write)))
    return keep_among_others(cell, now);
  if (is_atomic(kind) && !is_after_write) keep_among_others(cell, last_write);
  cell.write = now;
}

// The slot whose stamp is worth less than this one, if any.
Stamp* BlockChecker::slot_for(Cell& cell, Stamp stamp) {
  Stamp* const first = cell.others.data();
  Stamp* const second = first + 1;
  const Stamp one = *first, other = *second;
  const auto is_alike = [&](Stamp kept) { return writes(kind_of(kept)) == writes(kind_of(stamp)); };
  const auto is_behind = [&](Stamp kept) { return kept != 0 && order_.precedes(kept, thread()); };
  const bool is_one_behind = is_behind(one), is_other_behind = is_behind(other);
  if (is_one_behind && is_alike(one)) {
    if (is_other_behind && is_alike(other)) *second = 0;
    return first;
  }
  if (other != 0 && is_other_behind && is_alike(other)) return second;
  if (one == 0) return first;
  if (other == 0 || is_other_behind) return second;
  if (is_one_behind) return first;

  const auto distance = [&](Stamp to) {
    if (run_.order.layout.block_of(one) != run_.order.layout.block_of(to)) return 3;
    if (thread_of(one) / kWarpSize != thread_of(to) / kWarpSize) return 2;
    return thread_of(one) != thread_of(to) ? 1 : 0;
  };
  // A plain read races with more than a strong access does.
  const bool is_plain = !is_strong(kind_of(stamp)), was_plain = !is_strong(kind_of(other));
  return (is_plain != was_plain ? is_plain : distance(stamp) > distance(other)) ? second : nullptr;
}

void BlockChecker::keep_among_others(Cell& cell, Stamp stamp) {
  if (Stamp* slot = slot_for(cell, stamp)) *slot = stamp;
}

// Nothing orders the two. `last_write` is the cell's, if nothing orders that either.
void BlockChecker::compare(Stamp earlier, Stamp later, const Piece& piece, Stamp last_write) {
  if (!conflicts(earlier, later, piece)) return;
  const auto is_store = [](Stamp stamp) { return writes(kind_of(stamp)) && !is_atomic(kind_of(stamp)); };
  if (!is_store(later) || !is_store(last_write)) return report_race(earlier, later, piece);
  DoubtfulStore& store = doubtful_stores_.emplace_back(DoubtfulStore{piece, earlier, later});
  std::memcpy(store.before.data(), backend::pointer_to(piece.address), piece.size);
}

bool BlockChecker::conflicts(Stamp earlier, Stamp later, const Piece& piece) {
  const Kind one = kind_of(earlier), other = kind_of(later);
  if (!writes(one) && !writes(other)) return false;
  // The thread that has counted last resets the counter.
  if (is_atomic(one) && !is_atomic(other) && writes(other) && state().last_updated == piece.address)
    return false;
  if (!is_strong(one) || !is_strong(other)) return true;
  if ((has_block_scope(one) || has_block_scope(other)) && !order_.is_of_this_block(earlier)) return true;
  if (is_atomic(one) && is_atomic(other)) return false;
  // An atomic may take a lock that a volatile write gave back.
  if (writes(one) && writes(other)) return one != Kind::flag_write || !is_atomic(other);
  // A volatile write and a volatile read may be a flag's. They are data's if another flag was meant to order
  // them.
  const bool may_be_data = (one == Kind::volatile_write && other == Kind::volatile_read) ||
                           (one == Kind::volatile_read && other == Kind::volatile_write);
  return may_be_data && follows_signal_from(earlier, piece.address);
}

// Whether the thread or its block has seen a write that the thread of `earlier` made elsewhere, as a signal.
bool BlockChecker::follows_signal_from(Stamp earlier, Address address) {
  const StampLayout& layout = run_.order.layout;
  return std::ranges::any_of(std::array{state().observed, observed_}, [&](const Observation& seen) {
    return seen.write != 0 && seen.address != address &&
           layout.block_of(seen.write) == layout.block_of(earlier) &&
           thread_of(seen.write) == thread_of(earlier) &&
           (seen.was_release || time_of(earlier) < time_of(seen.write));
  });
}

void BlockChecker::observe(const Cell& cell, const StrongAccess& access) {
  for (const Stamp write : {cell.write, cell.others[1], cell.others[0]}) {
    if (!writes(kind_of(write)) || !is_strong(kind_of(write))) continue;
    if (order_.is_of_this_block(write) ? thread_of(write) == thread() : access.in_shared_memory) continue;
    const Observation seen{write, access.address, order_.was_released(access)};
    state().observed = seen;
    // A volatile write with no fence may be the very data that is being read.
    if (kind_of(write) != Kind::volatile_write) observed_ = seen;
    return;
  }
}

void BlockChecker::settle_stores() {
  if (doubtful_stores_.empty()) return;
  const auto is_unchanged = [](const DoubtfulStore& store) {
    return std::memcmp(store.before.data(), backend::pointer_to(store.piece.address), store.piece.size) == 0;
  };
  const auto changed = std::ranges::find_if_not(doubtful_stores_, is_unchanged);
  if (changed != doubtful_stores_.end()) {
    report_race(changed->earlier, changed->later, changed->piece);
  } else {
    warn(kSameValue, CUPOLA_FINDING_DATA_RACE, site_of(doubtful_stores_[0].later), "write",
         "several threads store the same value in one place, in no order");
  }
  doubtful_stores_.clear();
}

void BlockChecker::report_race(Stamp earlier, Stamp later, const Piece& piece) {
  need_turns();
  if (!run_.evidence.is_new(kRace, site_of(earlier), site_of(later))) return;
  const bool is_in_block = order_.is_of_this_block(earlier);
  const bool is_narrow = is_atomic(kind_of(earlier)) && is_atomic(kind_of(later));
  const char* advice = "nothing orders them: is a __syncthreads() missing?";
  if (kind_of(earlier) == Kind::unfinished_copy) {
    advice = "the copy is asynchronous, and its thread has not waited for it";
  } else if (is_narrow) {
    advice = "an atomic of block scope is not atomic for another block";
  } else if (is_atomic(kind_of(earlier)) || is_atomic(kind_of(later))) {
    advice = "nothing orders them, and only one of them is atomic";
  } else if (!is_in_block) {
    advice =
        "nothing orders them: blocks need atomics, or a flag or a lock with __threadfence() on each side";
  }
  if (!writes(kind_of(earlier))) std::swap(earlier, later);
  const std::string memory = name_of(piece.address, piece.access_size);
  report(
      {.kind = CUPOLA_FINDING_DATA_RACE,
       .summary = "data race on " + memory,
       .memory = memory,
       .advice = advice},
      {{std::string(action_of(kind_of(earlier))), earlier}, {std::string(action_of(kind_of(later))), later}});
}

}  // namespace cupola::host::checker
