#include "array/launch/counters.h"

#include <algorithm>

namespace cupola::array {

std::optional<backend::Address> Counters::of(Stream& stream) {
  if (!memory_)
    memory_ = stream.device().backend().allocate(backend::PlainMemory::device, owners_.size() * kBytes);
  if (!memory_) return std::nullopt;
  const auto address_of = [&](auto owner) {
    return *memory_ + static_cast<size_t>(owner - owners_.begin()) * kBytes;
  };
  if (auto* own = std::ranges::find(owners_, stream.timeline()); own != owners_.end()) return address_of(own);

  auto* spare =
      std::ranges::find_if(owners_, [](const auto& owner) { return owner == nullptr || owner->is_over(); });
  if (spare == owners_.end()) return std::nullopt;
  stream.queue().submit(backend::Fill{
      .destination = address_of(spare), .count = kBytes / sizeof(uint32_t), .width = sizeof(uint32_t)});
  *spare = stream.timeline();
  return address_of(spare);
}

}  // namespace cupola::array
