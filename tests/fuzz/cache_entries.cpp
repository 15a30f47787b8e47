// The kernel cache's entries. The input is an entry's body, and gets a true header, since no search would
// find a checksum.
#include "compile/cache_entry.h"
#include "property.h"

namespace cupola::fuzz {
namespace {

constexpr Digest kKey = {0x0123456789abcdef, 0xfedcba9876543210};

std::string sealed(std::string_view body) {
  static const std::string sample = encode_entry(kKey, {});
  constexpr size_t kChecksumOffset = 32;  // after the magic, the version and the key
  const Digest checksum = digest_of(body);
  return concat(sample.substr(0, kChecksumOffset),
                std::string_view(reinterpret_cast<const char*>(&checksum), sizeof checksum), body);
}

void check_damage(const std::string& entry, size_t place) {
  require(!decode_entry({kKey[0], kKey[1] + 1}, entry), "an entry serves only its own key");
  require(!decode_entry(kKey, entry.substr(0, place % entry.size())), "a truncated entry is ignored");
  std::string damaged = entry;
  char& byte = damaged[place / 8 % entry.size()];
  byte = static_cast<char>(byte ^ 1 << place % 8);
  require(!decode_entry(kKey, damaged), "an entry with one wrong bit is ignored");
}

}  // namespace

void check(std::string_view input) {
  decode_entry(kKey, input);

  const std::string entry = sealed(input);
  if (const auto binary = decode_entry(kKey, entry)) {
    require(encode_entry(kKey, *binary) == entry, "a binary has one entry");
    check_damage(entry, digest_of(input)[0]);
  }

  const std::string text(input);
  const std::string stored = encode_entry(kKey, {.image = text, .kernels = {{"k", text, {text, ""}}}});
  require(stored == sealed(stored.substr(sealed("").size())), "this target seals entries as the cache does");
  const auto loaded = decode_entry(kKey, stored);
  require(loaded && loaded->image == text && loaded->kernels.size() == 1 &&
              loaded->kernels[0].probe == text &&
              loaded->kernels[0].instantiations == std::vector<std::string>{text, ""},
          "any bytes come back from an entry");
}

}  // namespace cupola::fuzz
