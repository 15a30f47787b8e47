// What the checker remembers of each word of memory during one launch.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/command.h"
#include "backend/host/checker/stamp.h"
#include "base/immovable.h"

namespace cupola::host::checker {

// A stamp that another OS thread may read without the page's lock.
class Slot {
 public:
  Stamp get() const { return stamp_.load(std::memory_order_relaxed); }
  void set(Stamp stamp) { stamp_.store(stamp, std::memory_order_relaxed); }

 private:
  std::atomic<Stamp> stamp_;
};

// The last write, and two of the reads or atomics since. A GPU's order is a tree, so an access that races with any
// of those also races with one of the two that are furthest apart in it.
struct Cell {
  Slot write;
  std::array<Slot, 2> others;
};

// Zeroed memory that lasts until the launch ends. Each OS thread has its own.
class Arena : Immovable {
 public:
  ~Arena();

  template <class T>
  T* take(size_t count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

 private:
  void* take_bytes(size_t size);

  std::vector<backend::Address> slabs_;
  backend::Address next_ = 0, end_ = 0;
  size_t slab_size_ = 0;
};

// A page has one cell for each of the smallest pieces that it has been accessed in, from 1 byte to 16.
class Page {
 public:
  static constexpr size_t kSize = 512;

  struct Cells {
    Cell& at(backend::Address address) const { return first[(address % kSize) >> shift]; }
    size_t piece() const { return size_t{1} << shift; }

    Cell* first;
    unsigned shift;
  };

  // `first` is null until there has been an access.
  Cells cells() const {
    const uintptr_t word = cells_.load(std::memory_order_acquire);
    return {reinterpret_cast<Cell*>(backend::pointer_to(word - word % 8)), static_cast<unsigned>(word % 8)};
  }

  // The rest need the lock, where several OS threads use the page.
  void lock() {
    if (is_locked_.exchange(true, std::memory_order_acquire)) wait_for_lock();
  }
  void unlock() { is_locked_.store(false, std::memory_order_release); }

  // Cells that this range is a whole number of.
  Cells cells_for(backend::Address address, size_t size, Arena& arena) {
    const Cells known = cells();
    const bool fits = known.first != nullptr && ((address | size) & (known.piece() - 1)) == 0;
    return fits ? known : split(address, size, arena);
  }

  bool was_written(backend::Address address) const { return (written_[address % kSize / 64] >> address % 64 & 1) != 0; }
  const std::array<uint64_t, kSize / 64>& written() const { return written_; }
  // For a piece that has a cell. With an arena, it first saves what the piece holds.
  void note_write(backend::Address address, size_t size, Arena* arena) {
    if (arena != nullptr) save(address, size, *arena);
    written_[address % kSize / 64] |= ((uint64_t{1} << size) - 1) << address % 64;
  }
  void forget(backend::Address address, size_t size, Arena& arena);
  void undo_writes(backend::Address start) const;

 private:
  void wait_for_lock();
  Cells split(backend::Address address, size_t size, Arena& arena);
  void save(backend::Address address, size_t size, Arena& arena);

  std::atomic<uintptr_t> cells_;  // their address, plus the shift
  std::atomic<bool> is_locked_;
  std::byte* saved_;
  std::array<uint64_t, kSize / 64> written_;  // a bit for each byte
};

// The pages of 2 MiB of addresses.
class Chunk {
 public:
  static constexpr size_t kSize = size_t{2} << 20;

  Page* find(backend::Address address) const {
    return pages_[address % kSize / Page::kSize].load(std::memory_order_acquire);
  }
  Page& page(backend::Address address, Arena& arena) {
    Page* known = find(address);
    return known != nullptr ? *known : add(address, arena);
  }

 private:
  Page& add(backend::Address address, Arena& arena);

  std::array<std::atomic<Page*>, kSize / Page::kSize> pages_;
};

class Shadow : Immovable {
 public:
  Arena& new_arena();
  Chunk& chunk(backend::Address address, Arena& arena);

  // Calls visit(start, page), once no thread is running.
  template <class Visitor>
  void for_each_page(const Visitor& visit) const {
    for (const auto& [first, chunk] : chunks_) {
      for (backend::Address start = first; start < first + Chunk::kSize; start += Page::kSize) {
        if (const Page* page = chunk->find(start)) visit(start, *page);
      }
    }
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Arena>> arenas_;
  std::map<backend::Address, Chunk*> chunks_;
};

}  // namespace cupola::host::checker
