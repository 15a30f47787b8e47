#include "backend/host/checker/footprints.h"

#include <algorithm>
#include <cstring>
#include <thread>

namespace cupola::host::checker {

using backend::Address;
using backend::pointer_to;

void Footprints::Footprint::lock() {
  while (is_locked.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
}

Arena& Footprints::new_arena() {
  const std::scoped_lock lock(mutex_);
  return *arenas_.emplace_back(std::make_unique<Arena>());
}

Footprints::Footprint& Footprints::Writer::at(Address address) {
  auto& [number, chunk] = chunks_[address / kChunkSize % chunks_.size()];
  if (chunk == nullptr || number != address / kChunkSize) {
    chunk = &footprints_.table_.chunk(address, arena_);
    number = address / kChunkSize;
  }
  Footprint* known = chunk->find(address);
  if (known != nullptr) return *known;
  auto* fresh = arena_.take<Footprint>();
  return chunk->at(address).compare_exchange_strong(known, fresh) ? *fresh : *known;
}

void Footprints::Writer::save(Address begin, Address end) {
  Footprint& footprint = at(begin);
  const std::scoped_lock lock(footprint);
  if (footprint.original == nullptr) {
    footprint.original = arena_.take<std::byte>(kPageSize);
    if (end - begin == kPageSize) {
      std::memcpy(footprint.original, pointer_to(begin), kPageSize);
      footprint.saved.words.fill(UINT64_MAX);
    }
  }
  if (std::ranges::all_of(footprint.saved.words, [](uint64_t word) { return word == UINT64_MAX; })) return;
  for (Address byte = begin; byte < end; ++byte) {
    if (!footprint.saved.has(byte)) footprint.original[byte % kPageSize] = *pointer_to(byte);
    footprint.saved.add(byte, 1);
  }
}

bool Footprints::Writer::add(Address start, const Uses& uses) {
  Footprint& footprint = at(start);
  const std::scoped_lock lock(footprint);
  uint64_t conflicts = 0;
  for (size_t i = 0; i < uses.read.words.size(); ++i) {
    uint64_t& read = footprint.uses.read.words[i];
    uint64_t& written = footprint.uses.written.words[i];
    uint64_t& updated = footprint.uses.updated.words[i];
    conflicts |= (uses.read.words[i] & (written | updated)) |
                 (uses.written.words[i] & (read | written | updated)) |
                 (uses.updated.words[i] & (read | written));
    read |= uses.read.words[i];
    written |= uses.written.words[i];
    updated |= uses.updated.words[i];
  }
  return conflicts == 0;
}

void Footprints::undo_writes() const {
  table_.for_each([](Address start, const Footprint& footprint) {
    for (size_t offset = 0; footprint.original != nullptr && offset < kPageSize; ++offset) {
      const bool was_changed = footprint.uses.written.has(offset) || footprint.uses.updated.has(offset);
      // Memory that was only read with atomics may be read-only.
      if (was_changed && footprint.saved.has(offset))
        *pointer_to(start + offset) = footprint.original[offset];
    }
  });
}

}  // namespace cupola::host::checker
