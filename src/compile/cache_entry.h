// A cache entry is a header (magic, format version, key, checksum of the rest), then the binary's fields.
#pragma once

#include <optional>
#include <string>

#include "base/hash.h"
#include "compile/fields.h"

namespace cupola {

std::string encode_entry(const Digest& key, const backend::Binary& binary);

// Nothing for an entry that is damaged, of another format version, or for another key.
std::optional<backend::Binary> decode_entry(const Digest& key, std::string_view entry);

}  // namespace cupola
