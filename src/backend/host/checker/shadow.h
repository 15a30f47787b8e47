// What the checker remembers of each word of memory.
#pragma once

#include "backend/host/checker/page_table.h"
#include "backend/host/checker/stamp.h"

namespace cupola::host::checker {

// The last write, and two of the reads or atomics since. A GPU's order is a tree, so an access that races
// with any of those also races with one of the two that are furthest apart in it.
struct Cell {
  Stamp write;
  std::array<Stamp, 2> others;
};

// How a page's bytes have been used. A byte may be in several of these.
struct Uses {
  ByteSet read, written, updated;  // the last by atomics
};

// It has one cell for each of the smallest pieces that it has been accessed in, from 1 byte to 16.
struct Page {
  Cell& cell_at(backend::Address address) const { return cells[(address % kPageSize) >> shift]; }
  size_t piece() const { return size_t{1} << shift; }

  Cell* cells;
  unsigned shift;
  // The part that a trial has saved, and so may write.
  backend::Address saved_begin, saved_end;
  Uses uses;
};

// One OS thread uses it at a time.
class Shadow : Immovable {
 public:
  using Chunk = PageTable<Page>::Chunk;

  Chunk& chunk(backend::Address address) { return table_.chunk(address, arena_); }
  // With cells that this range, which lies in one page, is a whole number of.
  Page& page_for(Chunk& chunk, backend::Address address, size_t size) {
    Page* page = chunk.find(address);
    return page != nullptr && ((address | size) & (page->piece() - 1)) == 0 ? *page
                                                                            : prepare(chunk, address, size);
  }
  // For memory that is allocated anew.
  void forget(backend::Address address, size_t size);

  size_t page_count() const { return pages_.size(); }
  // Calls visit(start, page).
  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for (const auto& [start, chunk] : pages_) visit(start, *chunk->find(start));
  }
  // The cells are used again as they are, so from then on the caller must ignore the stamps that they had.
  void recycle();

 private:
  static constexpr unsigned kLargestShift = 4;

  Page& prepare(Chunk& chunk, backend::Address address, size_t size);

  Arena arena_;
  PageTable<Page> table_;
  std::vector<std::pair<backend::Address, Chunk*>> pages_;
  std::array<std::vector<Page*>, kLargestShift + 1> spare_;  // by shift
};

}  // namespace cupola::host::checker
