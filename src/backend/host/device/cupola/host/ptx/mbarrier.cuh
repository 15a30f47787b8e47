// PTX's mbarrier: a barrier in shared memory, whose phase ends when the threads and the bytes that it expects
// have all arrived.
#pragma once

#include <cupola/host/ptx/memory.cuh>

namespace cupola_host {
namespace ptx {

// An arrival gives the state before it as its token. So a token's lowest bit is its phase's parity.
struct Barrier {
  u64 parity : 1;
  u64 pending : 21;
  u64 expected : 21;
  s64 bytes : 21;  // negative while a copy has finished before it was announced
};

CUPOLA_PTX void initialize_barrier(void* address, u32 count) {
  *static_cast<u64*>(address) = to_bits(Barrier{0, count, count, 0});
}

CUPOLA_BUILTIN Barrier peek(void* address) {
  return from_bits<Barrier>(
      atomic_update(static_cast<u64*>(address), [](u64 bits) { return bits; }, Atomic::arrival));
}

CUPOLA_BUILTIN u64 change_barrier(void* address, int arrivals, int departures, int bytes) {
  const auto change = [=](u64 bits) {
    Barrier barrier = from_bits<Barrier>(bits);
    barrier.pending -= arrivals;
    barrier.expected -= departures;
    barrier.bytes += bytes;
    if (barrier.pending == 0 && barrier.bytes == 0)
      barrier = {!barrier.parity, barrier.expected, barrier.expected, 0};
    return to_bits(barrier);
  };
  const u64 before = atomic_update(static_cast<u64*>(address), change, Atomic::arrival);
  if (arrivals > static_cast<int>(from_bits<Barrier>(before).pending))
    trap("it arrived at an mbarrier that expects no more arrivals in this phase");
  return before;
}

CUPOLA_BUILTIN u64 arrive(Modifiers modifiers, bool drops_out, void* address, int count, int bytes) {
  if (!(modifiers & dot_relaxed)) note_fence(Scope::block);
  return change_barrier(address, count, drops_out ? count : 0, bytes);
}

// Whether the phase of this token, or of this parity, has ended. If not, the other threads run first.
CUPOLA_BUILTIN bool has_passed(void* address, u64 token) {
  if (peek(address).parity == token % 2) {
    yield();
    if (peek(address).parity == token % 2) return false;
  }
  atomic_update(static_cast<u64*>(address), [](u64 bits) { return bits; }, Atomic::load);  // which acquires
  return true;
}

// Unless the barrier's count already has this arrival, it is first added.
CUPOLA_BUILTIN void arrive_after_copies(bool is_counted, void* address) {
  await_copies(kAllCopies);
  if (!is_counted) change_barrier(address, -1, 0, 0);
  arrive(0, false, address, 1, 0);
}

CUPOLA_PTX void copy_bulk(void* to, const void* from, u32 size, void* barrier) {
  for (u32 at = 0; at < size; at += 16)
    copy_words<4>(static_cast<u8*>(to) + at, static_cast<const u8*>(from) + at, 16);
  arrive(0, false, barrier, 0, -size);
}

}  // namespace ptx
}  // namespace cupola_host
