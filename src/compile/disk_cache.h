#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "base/hash.h"

namespace cupola {

struct DiskCacheSettings {
  std::string folder;
  uint64_t capacity;

  // Nothing when the disk cache is off, or has no place. Fails on a size that it cannot read.
  static std::optional<DiskCacheSettings> from_environment();
};

// A folder of entries, one file each, for any number of processes at once. There are no locks: an entry
// appears by a rename, and may vanish at any time. Each call fails if the folder cannot be used.
class DiskCache {
 public:
  // The entries are code that will be run, so a folder that others can write is refused.
  explicit DiskCache(const DiskCacheSettings& settings);

  std::optional<std::string> read(const Digest& key) const;
  void write(const Digest& key, std::string_view entry) const;

 private:
  void make_room(uint64_t added) const;
  uint64_t evict() const;

  std::string path_;
  uint64_t capacity_;
  FileDescriptor folder_;
};

}  // namespace cupola
