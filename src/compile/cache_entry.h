// A cache entry is a header (magic, format version, key, checksum of the rest), then the binary's fields as
// counted strings and lists, little-endian.
#pragma once

#include <optional>
#include <string>

#include "backend/program.h"
#include "base/hash.h"

namespace cupola {

// Builds such fields. A list of them can be read only one way, so it also serves as the text of a key.
class FieldWriter {
 public:
  void add(uint64_t number);
  void add(std::string_view text);
  void add(const std::vector<std::string>& texts);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

std::string encode_entry(const Digest& key, const backend::Binary& binary);

// Nothing for an entry that is damaged, of another format version, or for another key.
std::optional<backend::Binary> decode_entry(const Digest& key, std::string_view entry);

}  // namespace cupola
