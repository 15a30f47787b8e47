#pragma once

#include "backend/compiler.h"

namespace cupola::backend {

// A request's headers as files in a scratch folder, where any compiler finds them by C's rules.
class SourceTree {
 public:
  explicit SourceTree(const CompileRequest& request);

  const std::string& root() const { return scratch_.path(); }
  std::string place(std::string_view name) const { return root() + '/' + std::string(name); }
  std::string headers() const { return place("headers"); }
  std::string supplied_headers() const { return place("supplied"); }

  // Returns the folder's path.
  std::string add_folder(std::string_view name, std::span<const EmbeddedFile> files);

  // With the headers named as the source names them.
  std::string clean(std::string_view log) const;

 private:
  ScratchFolder scratch_;
  std::vector<std::string> folders_;
};

// A line after which messages and __FILE__ have this name, and lines count from 1.
std::string line_directive(std::string_view name);

}  // namespace cupola::backend
