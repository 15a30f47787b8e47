#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace cupola {

// XXH3's 128 bits. It guards against accidents, not against an adversary.
using Digest = std::array<uint64_t, 2>;

Digest digest_of(std::string_view bytes);
std::string to_hex(const Digest& digest);

}  // namespace cupola
