#include "compile/inputs.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "compile/include_scan.h"
#include "compile/source_text.h"

namespace cupola {
namespace {

constexpr size_t kMaxIncludedFiles = 16384;
// Each name is looked for in each folder.
constexpr size_t kMaxPlaces = size_t{1} << 20;

class Finder {
 public:
  Finder(const backend::CompileRequest& request, std::span<const std::string> system_include_paths)
      : request_(request) {
    for (const std::string& path : request.include_paths)
      folders_.push_back({path, backend::is_toolkit_folder(path)});
    for (const std::string& path : system_include_paths) folders_.push_back({path, true});
  }

  Inputs run() {
    const std::string source_folder = real_path(folder_of(request_.source.name));
    for (const std::string& name : request_.pre_includes) look_for({name, true}, source_folder);
    scan(request_.source.text, source_folder);
    for (const backend::SourceFile& header : request_.headers) scan(header.text, source_folder);
    inputs_.uses_source_folder = found_beside_includer_;

    for (; !unscanned_.empty(); unscanned_.pop_front())
      scan(inputs_.files.at(unscanned_.front()), folder_of(unscanned_.front()));
    return std::move(inputs_);
  }

 private:
  struct Folder {
    std::string path;
    bool is_toolkit;
  };

  void scan(std::string_view text, const std::string& own_folder) {
    const IncludeScan found = scan_includes(text);
    inputs_.complete &= !found.has_computed_name;
    for (const IncludeScan::Name& name : found.names) look_for(name, own_folder);
  }

  // Every file of that name counts, not just the first, which covers #include_next.
  void look_for(const IncludeScan::Name& name, const std::string& own_folder) {
    if (name.text.starts_with('/')) {
      consider(name.text, false);
      return;
    }
    if (name.quoted) found_beside_includer_ |= consider(concat(own_folder, '/', name.text), false);
    if (!searched_.insert(name.text).second) return;
    for (const Folder& folder : folders_) consider(concat(folder.path, '/', name.text), folder.is_toolkit);
  }

  bool consider(const std::string& spelled, bool is_toolkit) {
    if (!considered_.insert(digest_of(spelled)).second) return is_file(spelled);
    if (considered_.size() > kMaxPlaces) {
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "the headers of ", request_.source.name, " could be in more than ",
           kMaxPlaces, " places; it needs fewer includes, or fewer include paths");
    }
    const auto stamp = stamp_of(spelled);
    if (!stamp) return false;
    const std::string path = concat(real_path(folder_of(spelled)), '/', file_name_of(spelled));
    inputs_.fingerprint += concat('\n', path);
    if (is_toolkit) {
      // A toolkit is replaced as a whole, and reading what CUB includes would cost more than a cache saves.
      inputs_.fingerprint += concat(' ', stamp->size, ' ', stamp->modified_ns);
    } else if (!inputs_.files.contains(path)) {
      read(path);
    }
    return true;
  }

  void read(const std::string& path) {
    if (inputs_.files.size() == kMaxIncludedFiles) {
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, request_.source.name, " includes more than ", kMaxIncludedFiles,
           " files");
    }
    // It may be one that the compiler never opens, so trouble is left for the compiler to report.
    std::string bytes;
    if (!quietly([&] { bytes = read_file(path, kMaxSourceBytes); })) {
      inputs_.complete = false;
      return;
    }
    bytes_read_ += bytes.size();
    if (bytes_read_ > kMaxHeaderBytes) {
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "the files that ", request_.source.name,
           " includes are past the limit of ", kMaxHeaderBytes, " bytes in all");
    }
    inputs_.fingerprint += concat(' ', to_hex(digest_of(bytes)));
    quietly([&] {
      const bool needs_it = needs_decoding(bytes);
      bytes = decode_source(bytes, path);
      inputs_.differ_from_disk |= needs_it;
    });
    inputs_.files.emplace(path, std::move(bytes));
    unscanned_.push_back(path);
  }

  const backend::CompileRequest& request_;
  std::vector<Folder> folders_;
  Inputs inputs_;
  std::set<std::string> searched_;
  std::set<Digest> considered_;
  size_t bytes_read_ = 0;
  std::deque<std::string> unscanned_;
  bool found_beside_includer_ = false;
};

}  // namespace

Inputs find_inputs(const backend::CompileRequest& request,
                   std::span<const std::string> system_include_paths) {
  return Finder(request, system_include_paths).run();
}

}  // namespace cupola
