#include "compile/memory_cache.h"

#include <utility>

namespace cupola {
namespace {

size_t size_of(const backend::Binary& binary) {
  return binary.image.size() + binary.log.size() + binary.intermediate.size();
}

}  // namespace

MemoryCache::Shared MemoryCache::find(const Digest& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->second;
}

void MemoryCache::insert(const Digest& key, Shared binary) {
  Entries added;
  added.emplace_back(key, std::move(binary));

  const std::scoped_lock lock(mutex_);
  if (const auto [place, is_new] = index_.emplace(key, added.begin()); !is_new) {
    size_ -= size_of(*place->second->second);
    newest_first_.erase(std::exchange(place->second, added.begin()));
  }
  size_ += size_of(*added.front().second);
  newest_first_.splice(newest_first_.begin(), added);
  while (size_ > capacity_) {
    size_ -= size_of(*newest_first_.back().second);
    index_.erase(newest_first_.back().first);
    newest_first_.pop_back();
  }
}

void MemoryCache::clear() {
  const std::scoped_lock lock(mutex_);
  index_.clear();
  newest_first_.clear();
  size_ = 0;
}

}  // namespace cupola
