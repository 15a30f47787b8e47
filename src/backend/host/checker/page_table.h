// A sparse table with an entry for each page of memory that a launch touches.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/command.h"
#include "base/immovable.h"

namespace cupola::host::checker {

constexpr size_t kPageSize = 512;
constexpr size_t kChunkSize = size_t{2} << 20;

inline backend::Address page_start(backend::Address address) { return address - address % kPageSize; }

// A bit for each byte of a page.
struct ByteSet {
  bool has(backend::Address address) const {
    return (words[address % kPageSize / 64] >> address % 64 & 1) != 0;
  }
  // For up to 16 bytes that are aligned to their size.
  void add(backend::Address address, size_t size) {
    words[address % kPageSize / 64] |= ((uint64_t{1} << size) - 1) << address % 64;
  }

  std::array<uint64_t, kPageSize / 64> words;
};

// Zeroed memory that lasts until the launch ends. Each OS thread has its own.
class Arena : Immovable {
 public:
  ~Arena();

  template <class T>
  T* take(size_t count = 1) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

 private:
  void* take_bytes(size_t size);

  std::vector<backend::Address> slabs_;
  backend::Address next_ = 0, end_ = 0;
  size_t slab_size_ = 0;
};

// Several OS threads may add to it at once.
template <class Entry>
class PageTable : Immovable {
 public:
  struct Chunk {
    std::atomic<Entry*>& at(backend::Address address) { return entries[address % kChunkSize / kPageSize]; }
    Entry* find(backend::Address address) { return at(address).load(std::memory_order_acquire); }

    std::array<std::atomic<Entry*>, kChunkSize / kPageSize> entries;
  };

  Chunk& chunk(backend::Address address, Arena& arena) {
    const std::scoped_lock lock(mutex_);
    const backend::Address start = address - address % kChunkSize;
    const auto found = chunks_.find(start);
    return found != chunks_.end() ? *found->second
                                  : *chunks_.emplace(start, arena.take<Chunk>()).first->second;
  }

  // Calls visit(start, entry), once no thread is running.
  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for (const auto& [first, chunk] : chunks_) {
      for (backend::Address start = first; start < first + kChunkSize; start += kPageSize) {
        if (const Entry* entry = chunk->find(start)) visit(start, *entry);
      }
    }
  }

 private:
  std::mutex mutex_;
  std::map<backend::Address, Chunk*> chunks_;
};

}  // namespace cupola::host::checker
