#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "backend/program.h"
#include "base/hash.h"

namespace cupola {

// The binaries that this process used last.
class MemoryCache {
 public:
  using Shared = std::shared_ptr<const backend::Binary>;

  explicit MemoryCache(size_t capacity = size_t{64} << 20) : capacity_(capacity) {}

  Shared find(const Digest& key);
  void insert(const Digest& key, Shared binary);
  void clear();

 private:
  using Entries = std::list<std::pair<Digest, Shared>>;

  const size_t capacity_;
  std::mutex mutex_;
  Entries newest_first_;
  std::map<Digest, Entries::iterator> index_;
  size_t size_ = 0;
};

}  // namespace cupola
