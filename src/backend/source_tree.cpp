#include "backend/source_tree.h"

#include "base/text.h"

namespace cupola::backend {

SourceTree::SourceTree(const CompileRequest& request) : folders_{headers()} {
  for (const auto& [name, text] : request.headers) write_file(concat(headers(), '/', name), text);
  add_folder("supplied", request.supplied_headers);
}

std::string SourceTree::add_folder(std::string_view name, std::span<const EmbeddedFile> files) {
  const std::string& folder = folders_.emplace_back(place(name));
  for (const EmbeddedFile& file : files) write_file(concat(folder, '/', file.name), file.text);
  return folder;
}

std::string SourceTree::clean(std::string_view log) const {
  std::string cleaned(log);
  for (const std::string& folder : folders_) cleaned = replace_all(cleaned, concat(folder, '/'), "");
  return cleaned;
}

std::string line_directive(std::string_view name) {
  return concat("#line 1 \"", replace_all(replace_all(name, "\\", "\\\\"), "\"", "\\\""), "\"\n");
}

}  // namespace cupola::backend
