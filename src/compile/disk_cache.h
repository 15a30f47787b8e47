#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "base/hash.h"

namespace cupola {

struct DiskCacheSettings {
  std::string folder;  // empty if it has no place
  uint64_t capacity;

  // Fails on a size that it cannot read.
  static DiskCacheSettings from_environment();
  // Empty if it is on.
  std::string_view why_off() const;
};

// A folder of entries, one file each, for any number of processes at once. There are no locks: an entry
// appears by a rename, and may vanish at any time. Each call fails if the folder cannot be used.
class DiskCache {
 public:
  struct File {
    std::pair<int64_t, int64_t> used;  // seconds and nanoseconds
    uint64_t size;
    std::string name;
  };

  // False if nothing is at the entries' place, which the constructor would then create.
  static bool exists(const DiskCacheSettings& settings);

  // The entries are code that will be run, so a folder that others can write is refused.
  explicit DiskCache(const DiskCacheSettings& settings);

  std::optional<std::string> read(const Digest& key) const;
  void write(const Digest& key, std::string_view entry) const;

  std::vector<File> entries() const;
  void clear() const;

 private:
  std::vector<File> files_ending(std::string_view suffix) const;
  void make_room(uint64_t added) const;
  uint64_t evict() const;

  std::string path_;
  uint64_t capacity_;
  FileDescriptor folder_;
};

}  // namespace cupola
