#pragma once

#include <span>
#include <string_view>

namespace cupola {

// A zero follows each view.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

// Files that embed.py compiled into the library.
struct EmbeddedFiles {
  std::span<const EmbeddedFile> files;
  std::string_view digest;  // of them all, so that a cache key need not read them
};

}  // namespace cupola
