#include "backend/host/checker/shadow.h"

#include <algorithm>

namespace cupola::host::checker {

using backend::Address;

Page& Shadow::prepare(Chunk& chunk, Address address, size_t size) {
  const auto shift = static_cast<unsigned>(std::countr_zero(address | size | 1U << kLargestShift));
  Page* page = nullptr;
  if (spare_[shift].empty()) {
    page = arena_.take<Page>();
    page->cells = arena_.take<Cell>(kPageSize >> shift);
  } else {
    page = spare_[shift].back();
    spare_[shift].pop_back();
  }

  if (const Page* coarse = chunk.find(address)) {
    *page = {page->cells, shift, coarse->saved_begin, coarse->saved_end, coarse->uses};
    for (size_t offset = 0; offset < kPageSize; offset += page->piece())
      page->cell_at(offset) = coarse->cell_at(offset);
  } else {
    *page = {page->cells, shift};
    pages_.emplace_back(page_start(address), &chunk);
  }
  chunk.at(address).store(page, std::memory_order_release);
  return *page;
}

void Shadow::forget(Address address, size_t size) {
  for (const Address end = address + size; address < end; address = page_start(address) + kPageSize) {
    if (chunk(address).find(address) == nullptr) continue;
    const Address last = std::min(end, page_start(address) + kPageSize);
    Page& page = page_for(chunk(address), address, last - address);
    for (Address at = address; at < last; ++at) {
      page.cell_at(at) = {};
      for (ByteSet* set : {&page.uses.written, &page.uses.updated})
        set->words[at % kPageSize / 64] &= ~(uint64_t{1} << at % 64);
    }
  }
}

void Shadow::recycle() {
  for (const auto& [start, chunk] : pages_) {
    Page* page = chunk->find(start);
    spare_[page->shift].push_back(page);
    chunk->at(start).store(nullptr, std::memory_order_relaxed);
  }
  pages_.clear();
}

}  // namespace cupola::host::checker
