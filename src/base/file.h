#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/immovable.h"

namespace cupola {

class FileDescriptor : Immovable {
 public:
  // Takes the result of a call such as open(), and fails with `what` and errno if that is negative.
  FileDescriptor(int descriptor, std::string_view what);
  ~FileDescriptor();

  int get() const { return descriptor_; }
  // Stops once it has more than `limit` bytes.
  std::string read_all(size_t limit) const;
  void write_all(std::string_view bytes) const;

 private:
  int descriptor_;
  std::string what_;
};

// Refuses a file of more than `limit` bytes.
std::string read_file(const std::string& path, size_t limit);
// Creates the folders above it, private to the user.
void write_file(const std::string& path, std::string_view bytes);
void create_folders(const std::string& path);

// Changes whenever a regular file's contents may have.
struct FileStamp {
  uint64_t size = 0;
  int64_t modified_ns = 0;
  bool operator==(const FileStamp&) const = default;
};
std::optional<FileStamp> stamp_of(const std::string& path);
inline bool is_file(const std::string& path) { return stamp_of(path).has_value(); }

std::string absolute_path(const std::string& path);
// With symbolic links resolved; `path` itself if it does not exist.
std::string real_path(const std::string& path);
std::string folder_of(std::string_view path);
std::string file_name_of(std::string_view path);

// The full paths of the entries of `folder` whose names start with `prefix`, sorted. None if it is
// unreadable.
std::vector<std::string> list_folder(const std::string& folder, std::string_view prefix = "");

// A new folder that only this user can read, removed with all that it holds.
class ScratchFolder : Immovable {
 public:
  ScratchFolder();
  ~ScratchFolder();
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace cupola
