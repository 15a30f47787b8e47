#pragma once

#include <string>
#include <string_view>

namespace cupola {

constexpr size_t kMaxSourceBytes = size_t{64} << 20;
// For all the headers in a compile's options, and again for all the files that it includes.
constexpr size_t kMaxHeaderBytes = size_t{256} << 20;

// Whether NVRTC would reject these bytes for their encoding.
bool needs_decoding(std::string_view bytes);

// Source as an editor saved it, as UTF-8 with no byte-order mark and with "\n" line ends. `name` is for
// messages.
std::string decode_source(std::string_view bytes, std::string_view name);

// With spaces in their place, so that all else keeps its position.
std::string without_comments_and_strings(std::string_view text);

}  // namespace cupola
