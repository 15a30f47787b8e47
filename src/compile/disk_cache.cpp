#include "compile/disk_cache.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <ctime>
#include <map>
#include <mutex>

#include "base/checked.h"
#include "base/error.h"
#include "base/process.h"

namespace cupola {
namespace {

constexpr uint64_t kDefaultCapacity = uint64_t{256} << 20;
constexpr std::string_view kEntrySuffix = ".kernel";
constexpr std::string_view kPartialSuffix = ".partial";
constexpr time_t kSecondsUntilAbandoned = 3600;

uint64_t parse_size(const std::string& text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit = trim(end);
  const size_t power = unit.empty() ? 0 : std::string_view(" KMG").find(unit[0]);
  const bool known_unit = power != std::string_view::npos &&
                          (unit.size() <= 1 || unit.substr(1) == "iB" || unit.substr(1) == "B");
  if (error == std::errc() && known_unit) {
    if (const auto bytes = checked_multiply(number, uint64_t{1} << (10 * power))) return *bytes;
  }
  fail(CUPOLA_ERROR_INVALID_VALUE, "CUPOLA_CACHE_SIZE is ", quote(text),
       ", but must be a size such as 500M, or 0");
}

int open_folder(const std::string& path) {
  create_folders(path);
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// The entries have a folder to themselves, so that its permissions are Cupola's to choose.
std::string entries_folder(const std::string& root) {
  struct stat status{};
  if (stat(root.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) != 0) {
    fail(CUPOLA_ERROR_SYSTEM, quote(root), " can be written by other users");
  }
  return root + "/kernels";
}

bool only_we_can_write(const FileDescriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string folder_from_environment() {
  if (const auto folder = environment("CUPOLA_CACHE_DIR")) return *folder;
  if (const auto home = environment("XDG_CACHE_HOME"); home && home->starts_with('/'))
    return *home + "/cupola";
  if (const auto home = environment("HOME")) return *home + "/.cache/cupola";
  return "";
}

// How much this process may add to each folder before it measures it again.
struct Allowances {
  std::mutex mutex;
  std::map<std::pair<std::string, uint64_t>, uint64_t> bytes;
};

}  // namespace

DiskCacheSettings DiskCacheSettings::from_environment() {
  const auto size = environment("CUPOLA_CACHE_SIZE");
  return {folder_from_environment(), size ? parse_size(*size) : kDefaultCapacity};
}

std::string_view DiskCacheSettings::why_off() const {
  if (capacity == 0) return "CUPOLA_CACHE_SIZE is 0";
  return folder.empty() ? "none of CUPOLA_CACHE_DIR, XDG_CACHE_HOME and HOME is set" : "";
}

bool DiskCache::exists(const DiskCacheSettings& settings) {
  return !settings.folder.empty() &&
         (access(entries_folder(settings.folder).c_str(), F_OK) == 0 || errno != ENOENT);
}

DiskCache::DiskCache(const DiskCacheSettings& settings)
    : path_(entries_folder(settings.folder)),
      capacity_(settings.capacity),
      folder_(open_folder(path_), quote(path_)) {
  if (!only_we_can_write(folder_)) fail(CUPOLA_ERROR_SYSTEM, quote(path_), " can be written by other users");
}

std::optional<std::string> DiskCache::read(const Digest& key) const {
  const std::string name = concat(to_hex(key), kEntrySuffix);
  const int opened = openat(folder_.get(), name.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (opened < 0) return std::nullopt;
  const FileDescriptor file(opened, name);
  if (!only_we_can_write(file)) return std::nullopt;  // left from a time when the folder was open to others
  futimens(file.get(), nullptr);                      // eviction goes by the last use
  return file.read_all(capacity_);
}

void DiskCache::write(const Digest& key, std::string_view entry) const {
  if (entry.size() > capacity_) return;
  Digest unique{};
  if (getentropy(unique.data(), sizeof unique) != 0) fail_with_errno(errno, "cannot name a file");
  const std::string partial = concat(to_hex(unique), kPartialSuffix);
  const std::string name = concat(to_hex(key), kEntrySuffix);
  const std::string what = "cannot write to " + quote(path_);
  try {
    FileDescriptor(openat(folder_.get(), partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                   what)
        .write_all(entry);
    if (renameat(folder_.get(), partial.c_str(), folder_.get(), name.c_str()) != 0)
      fail_with_errno(errno, what);
  } catch (...) {
    unlinkat(folder_.get(), partial.c_str(), 0);
    throw;
  }
  make_room(entry.size());
}

void DiskCache::make_room(uint64_t added) const {
  auto& allowances = per_process<Allowances>();
  const std::scoped_lock lock(allowances.mutex);
  uint64_t& allowance = allowances.bytes[{path_, capacity_}];
  // Other processes add entries too, so even an empty folder is measured again before long.
  allowance = added <= allowance ? allowance - added : std::min(capacity_ - evict(), capacity_ / 16);
}

std::vector<DiskCache::File> DiskCache::entries() const { return files_ending(kEntrySuffix); }

void DiskCache::clear() const {
  for (const std::string_view suffix : {kEntrySuffix, kPartialSuffix}) {
    for (const File& file : files_ending(suffix)) {
      if (unlinkat(folder_.get(), file.name.c_str(), 0) == 0 || errno == ENOENT) continue;
      const int error_number = errno;
      fail_with_errno(error_number, "cannot clear " + quote(path_));
    }
  }
}

std::vector<DiskCache::File> DiskCache::files_ending(std::string_view suffix) const {
  std::vector<File> files;
  for (const std::string& path : list_folder(path_)) {
    std::string name = file_name_of(path);
    struct stat status{};
    if (name.ends_with(suffix) && fstatat(folder_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       static_cast<uint64_t>(status.st_size),
                       std::move(name)});
    }
  }
  return files;
}

// Returns the size that is left.
uint64_t DiskCache::evict() const {
  for (const File& partial : files_ending(kPartialSuffix)) {
    if (std::time(nullptr) - partial.used.first > kSecondsUntilAbandoned)
      unlinkat(folder_.get(), partial.name.c_str(), 0);
  }
  std::vector<File> entries = this->entries();
  uint64_t total = 0;
  for (const File& entry : entries) total += entry.size;
  if (total <= capacity_) return total;

  std::ranges::sort(entries, {}, &File::used);
  for (const File& entry : entries) {
    // Going below the cap spares the next writes a scan, but is no reason to drop the newest entry.
    if (total <= (&entry == &entries.back() ? capacity_ : capacity_ - capacity_ / 16)) break;
    unlinkat(folder_.get(), entry.name.c_str(), 0);
    total -= entry.size;
  }
  return total;
}

}  // namespace cupola
