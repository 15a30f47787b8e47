#include "backend/host/checker/shadow.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "backend/host/memory.h"
#include "base/error.h"

namespace cupola::host::checker {

using backend::Address;
using backend::pointer_to;

Arena::~Arena() {
  for (const Address slab : slabs_) deallocate(slab);
}

void* Arena::take_bytes(size_t size) {
  if (end_ - next_ < size) {
    // A small launch takes little, and a large one gets huge pages.
    slab_size_ = std::clamp(4 * slab_size_, 2 * sizeof(Chunk), size_t{16} << 20);
    slabs_.reserve(slabs_.size() + 1);
    const auto slab = allocate(slab_size_);
    if (!slab) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "there is not enough memory to check it");
    next_ = slabs_.emplace_back(*slab);
    end_ = next_ + slab_size_;
  }
  next_ += size;
  return std::memset(pointer_to(next_ - size), 0, size);
}

void Page::wait_for_lock() {
  constexpr unsigned kSpinsBeforeYield = 256;
  for (unsigned spins = 1; is_locked_.load(std::memory_order_relaxed) || is_locked_.exchange(true, std::memory_order_acquire); ++spins) {
    if (spins % kSpinsBeforeYield == 0) std::this_thread::yield();
  }
}

Page::Cells Page::split(Address address, size_t size, Arena& arena) {
  constexpr size_t kLargestPiece = 16;
  const Cells old = cells();
  const auto shift = static_cast<unsigned>(std::countr_zero(address | size | kLargestPiece));
  const Cells fresh{arena.take<Cell>(kSize >> shift), shift};
  for (size_t offset = 0; old.first != nullptr && offset < kSize; offset += fresh.piece()) {
    const Cell& from = old.at(offset);
    Cell& to = fresh.at(offset);
    to.write.set(from.write.get());
    for (size_t i = 0; i < to.others.size(); ++i) to.others[i].set(from.others[i].get());
  }
  cells_.store(backend::address_of(fresh.first) + shift, std::memory_order_release);
  return fresh;
}

void Page::save(Address address, size_t size, Arena& arena) {
  if (saved_ == nullptr) saved_ = arena.take<std::byte>(kSize);
  if (size == sizeof(float)) {
    std::memcpy(saved_ + address % kSize, pointer_to(address), sizeof(float));  // with no call
  } else {
    std::memcpy(saved_ + address % kSize, pointer_to(address), size);
  }
}

void Page::forget(Address address, size_t size, Arena& arena) {
  const Cells known = cells_for(address, size, arena);
  for (Address at = address; at < address + size; ++at) {
    known.at(at).write.set(0);
    for (Slot& slot : known.at(at).others) slot.set(0);
    written_[at % kSize / 64] &= ~(uint64_t{1} << at % 64);
  }
}

void Page::undo_writes(Address start) const {
  for (size_t offset = 0; saved_ != nullptr && offset < kSize; ++offset) {
    if (was_written(offset)) *pointer_to(start + offset) = saved_[offset];
  }
}

Page& Chunk::add(Address address, Arena& arena) {
  Page* fresh = arena.take<Page>(1);
  Page* other = nullptr;
  return pages_[address % kSize / Page::kSize].compare_exchange_strong(other, fresh) ? *fresh : *other;
}

Arena& Shadow::new_arena() {
  const std::scoped_lock lock(mutex_);
  return *arenas_.emplace_back(std::make_unique<Arena>());
}

Chunk& Shadow::chunk(Address address, Arena& arena) {
  const std::scoped_lock lock(mutex_);
  const Address first = address - address % Chunk::kSize;
  const auto found = chunks_.find(first);
  return found != chunks_.end() ? *found->second : *chunks_.emplace(first, arena.take<Chunk>(1)).first->second;
}

}  // namespace cupola::host::checker
