#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/process.h"

namespace cupola {
namespace fs = std::filesystem;

FileDescriptor::FileDescriptor(int descriptor, std::string_view what) : descriptor_(descriptor) {
  if (descriptor < 0) fail_with_errno(errno, what);
  try {
    what_ = what;
  } catch (...) {
    close(descriptor);
    throw;
  }
}

FileDescriptor::~FileDescriptor() { close(descriptor_); }

std::string FileDescriptor::read_all(size_t limit) const {
  std::string bytes;
  while (bytes.size() <= limit) {
    const size_t filled = bytes.size();
    // It starts small, since touching fresh pages costs more than reading a short file.
    const size_t step = std::clamp(filled, size_t{8} << 10, size_t{1} << 20);
    bytes.resize(filled + step);
    const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor_, bytes.data() + filled, step));
    if (got < 0) fail_with_errno(errno, what_);
    bytes.resize(filled + static_cast<size_t>(got));
    if (got == 0) break;
  }
  return bytes;
}

void FileDescriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t wrote = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (wrote < 0) fail_with_errno(errno, what_);
    bytes.remove_prefix(static_cast<size_t>(wrote));
  }
}

std::string read_file(const std::string& path, size_t limit) {
  const std::string what = "cannot read " + quote(path);
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), what);
  if (stamp_of(path).value_or(FileStamp{}).size <= limit) {
    std::string bytes = file.read_all(limit);  // a pipe has no size to check beforehand
    if (bytes.size() <= limit) return bytes;
  }
  fail(CUPOLA_ERROR_LIMIT_EXCEEDED, quote(path), " is larger than the limit of ", limit, " bytes");
}

void write_file(const std::string& path, std::string_view bytes) {
  create_folders(folder_of(path));
  const std::string what = "cannot write " + quote(path);
  FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), what).write_all(bytes);
}

void create_folders(const std::string& path) {
  const auto create = [&] { return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
  if (create()) return;
  if (errno == ENOENT && folder_of(path) != path) {
    create_folders(folder_of(path));
    if (create()) return;
  }
  const int error_number = errno;
  fail_with_errno(error_number, "cannot create " + quote(path));
}

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{static_cast<uint64_t>(status.st_size),
                   status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

std::string absolute_path(const std::string& path) { return fs::absolute(path); }

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string file_name_of(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

// Not with std::filesystem, whose walks over a folder end the process when an allocation fails.
std::vector<std::string> list_folder(const std::string& folder, std::string_view prefix) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), &closedir);
  if (listing == nullptr) return {};
  std::vector<std::string> paths;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix) && name != "." && name != "..")
      paths.push_back(concat(folder, folder.ends_with('/') ? "" : "/", name));
  }
  std::ranges::sort(paths);
  return paths;
}

ScratchFolder::ScratchFolder() {
  const std::string parent = absolute_path(environment("TMPDIR").value_or("/tmp"));
  path_ = parent + "/cupola-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) {
    fail(CUPOLA_ERROR_SYSTEM, "cannot create a scratch folder in ", quote(parent), ": ",
         std::generic_category().message(errno), "; set TMPDIR to a writable folder");
  }
}

ScratchFolder::~ScratchFolder() {
  constexpr int kMostOpen = 16;
  const auto remove_one = [](const char* path, const struct stat*, int, FTW*) { return remove(path), 0; };
  nftw(path_.c_str(), remove_one, kMostOpen, FTW_DEPTH | FTW_PHYS);
}

}  // namespace cupola
