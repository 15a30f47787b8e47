#include "backend/host/checker/ledger.h"

#include <malloc.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "backend/host/memory.h"
#include "base/error.h"

namespace cupola::host::checker {

using backend::Address;

namespace {

constexpr size_t kMostReleasesKept = 16384;
constexpr size_t kMostBytesQuarantined = size_t{256} << 20;

size_t distance_to(const Allocation& allocation, Address address) {
  if (address < allocation.begin) return allocation.begin - address;
  return address < allocation.end ? 0 : address - allocation.end + 1;
}

}  // namespace

// The system zeroes a large block only as it is touched, which suits a large buffer of which little is used.
Allocation::Allocation(Address address, size_t size, Origin from, uint8_t fill_byte)
    : begin(address),
      end(address + size),
      origin(from),
      fill(fill_byte),
      unwritten_(from == Origin::foreign ? 0 : static_cast<int64_t>(size)),
      written_(
          static_cast<uint64_t*>(std::calloc(static_cast<size_t>(unwritten_) / 64 + 2, sizeof(uint64_t))),
          std::free) {
  if (written_ == nullptr) throw std::bad_alloc();
}

bool Allocation::was_written(Address address) const {
  if (is_all_written()) return true;
  return (std::atomic_ref(written_[address / 64 - begin / 64]).load(std::memory_order_relaxed) >>
              address % 64 &
          1) != 0;
}

void Allocation::mark_written(Address start, uint64_t bytes) {
  if (start + 64 <= begin || start >= end || is_all_written()) return;
  if (start < begin) bytes &= ~uint64_t{0} << (begin - start);
  if (end - start < 64) bytes &= (uint64_t{1} << (end - start)) - 1;
  const uint64_t before =
      std::atomic_ref(written_[start / 64 - begin / 64]).fetch_or(bytes, std::memory_order_relaxed);
  unwritten_.fetch_sub(std::popcount(bytes & ~before), std::memory_order_relaxed);
}

void Allocation::mark_range_written(Address from, Address to) {
  if (from <= begin && to >= end) return count_as_written();
  for (Address start = from - from % 64; start < to && !is_all_written(); start += 64) {
    const uint64_t from_on = start < from ? ~uint64_t{0} << (from - start) : ~uint64_t{0};
    mark_written(start, to - start < 64 ? from_on & ((uint64_t{1} << (to - start)) - 1) : from_on);
  }
}

class Ledger::Tracked final : public backend::TrackedMemory {
 public:
  Tracked(Ledger& ledger, std::shared_ptr<Allocation> allocation)
      : ledger_(ledger), allocation_(std::move(allocation)) {
    ledger_.add(allocation_);
  }
  ~Tracked() override { ledger_.release(allocation_); }

  void count_as_written() override { allocation_->count_as_written(); }

 private:
  Ledger& ledger_;
  const std::shared_ptr<Allocation> allocation_;
};

std::shared_ptr<backend::TrackedMemory> Ledger::track(Address address, size_t size,
                                                      std::optional<uint8_t> fill) {
  const auto origin = fill ? Allocation::Origin::buffer : Allocation::Origin::foreign;
  return std::make_shared<Tracked>(*this,
                                   std::make_shared<Allocation>(address, size, origin, fill.value_or(0)));
}

void Ledger::add(const std::shared_ptr<Allocation>& allocation) {
  const std::scoped_lock lock(mutex_);
  is_in_use_ = true;
  lowest_ = std::min<Address>(lowest_, allocation->begin - std::min(kReach, allocation->begin));
  highest_ = std::max<Address>(highest_, allocation->end + kReach);
  if (allocation->origin == Allocation::Origin::foreign) {
    foreign_.emplace(allocation->begin, allocation);
    return;
  }
  auto first = own_.lower_bound(allocation->begin);
  if (first != own_.begin() && std::prev(first)->second->end > allocation->begin) --first;
  own_.erase(first, own_.upper_bound(allocation->end));
  own_.emplace(allocation->begin, allocation);
}

void Ledger::release(const std::shared_ptr<Allocation>& allocation) noexcept {
  const std::scoped_lock lock(mutex_);
  const auto forget = [](auto& allocations, const std::shared_ptr<Allocation>& gone) {
    const auto [first, last] = allocations.equal_range(gone->begin);
    const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second == gone; });
    if (found != last) allocations.erase(found);
  };
  allocation->is_released = true;
  if (allocation->origin == Allocation::Origin::foreign) return forget(foreign_, allocation);
  if (!quietly([&] { released_.push_back(allocation); })) forget(own_, allocation);
  if (released_.size() <= kMostReleasesKept) return;
  forget(own_, released_.front());
  released_.pop_front();
}

std::optional<Address> Ledger::allocate_for_kernel(size_t size, size_t alignment) {
  constexpr uint8_t kFill = 0xff;
  const size_t gap = std::max<size_t>(alignment, 64);
  const auto block = size < SIZE_MAX / 2 && gap < SIZE_MAX / 8 ? allocate(size + 3 * gap) : std::nullopt;
  if (!block) return std::nullopt;
  const Address address = *block + 2 * gap - *block % gap;
  std::memset(backend::pointer_to(address), kFill, size);
  add(std::make_shared<Allocation>(address, size, Allocation::Origin::kernel, kFill));
  const std::scoped_lock lock(mutex_);
  kernel_blocks_[address] = *block;
  return address;
}

bool Ledger::release_for_kernel(Address address) {
  std::unique_lock lock(mutex_);
  const auto block = kernel_blocks_.extract(address);
  if (block.empty()) return false;
  const std::shared_ptr<Allocation> allocation = own_.at(address);
  lock.unlock();
  release(allocation);
  quarantine(block.mapped());
  return true;
}

std::shared_ptr<Allocation> Ledger::find(Address address, size_t reach) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Allocation> best;
  const auto rank = [&](const Allocation& allocation) {
    return std::tuple(distance_to(allocation, address), allocation.is_released.load(), ~allocation.end);
  };
  const auto consider = [&](const std::shared_ptr<Allocation>& candidate) {
    if (distance_to(*candidate, address) <= reach && (best == nullptr || rank(*candidate) < rank(*best)))
      best = candidate;
  };
  const auto next = own_.upper_bound(address);
  if (next != own_.begin()) consider(std::prev(next)->second);
  if (best != nullptr && best->holds(address, 1) && !best->is_released) return best;
  if (next != own_.end()) consider(next->second);
  for (const auto& [begin, allocation] : foreign_) consider(allocation);
  return best;
}

void Ledger::note_fill(Address destination, size_t size) {
  if (const auto to = find(destination)) to->mark_range_written(destination, destination + size);
}

// A byte that was never written stays so in its copy, as a struct's padding does.
void Ledger::note_copy(const backend::Copy& copy) {
  const auto to = find(copy.destination);
  if (to == nullptr || to->is_all_written()) return;
  const auto from = find(copy.source);
  if (from == nullptr || from->is_all_written() || !from->holds(copy.source, copy.size))
    return to->mark_range_written(copy.destination, copy.destination + copy.size);
  const auto* bytes = reinterpret_cast<const uint8_t*>(backend::pointer_to(copy.destination));
  for (size_t first = 0, end = 0; first < copy.size; first = ++end) {
    while (end < copy.size && (bytes[end] != from->fill || from->was_written(copy.source + end))) ++end;
    if (end > first) to->mark_range_written(copy.destination + first, copy.destination + end);
  }
}

void Ledger::quarantine(Address block) noexcept {
  const auto size_of = [](Address address) { return malloc_usable_size(backend::pointer_to(address)); };
  const std::scoped_lock lock(mutex_);
  if (!quietly([&] { quarantined_.push_back(block); })) return deallocate(block);
  quarantined_bytes_ += size_of(block);
  // The newest stays, however large.
  for (; quarantined_bytes_ > kMostBytesQuarantined && quarantined_.size() > 1; quarantined_.pop_front()) {
    quarantined_bytes_ -= size_of(quarantined_.front());
    deallocate(quarantined_.front());
  }
}

}  // namespace cupola::host::checker
