#include "backend/host/checker/page_table.h"

#include <algorithm>
#include <cstring>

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
    slab_size_ = std::clamp(4 * slab_size_, size_t{128} << 10, size_t{16} << 20);
    slabs_.reserve(slabs_.size() + 1);
    const auto slab = allocate(slab_size_);
    if (!slab) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "there is not enough memory to check it");
    next_ = slabs_.emplace_back(*slab);
    end_ = next_ + slab_size_;
  }
  next_ += size;
  return std::memset(pointer_to(next_ - size), 0, size);
}

}  // namespace cupola::host::checker
