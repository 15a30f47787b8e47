// Bundles. The input is also taken as a body, and gets a true header, since no search would find a checksum.
#include "base/hash.h"
#include "compile/bundle.h"
#include "property.h"

namespace cupola::fuzz {

void check(std::string_view input) {
  attempt([&] { return decode_bundle(input); });

  FieldWriter header;
  const Digest checksum = digest_of(input);
  for (const uint64_t word : {uint64_t{1}, input.size(), checksum[0], checksum[1]}) header.add(word);
  const auto bundle = attempt([&] { return decode_bundle(concat("CUPOLABN", header.bytes(), input)); });
  if (!bundle) return;
  require(!bundle->codes.empty(), "a bundle has code");
  std::string image = encode_bundle(*bundle);
  require(encode_bundle(decode_bundle(image)) == image, "a bundle comes back from its bytes");

  const size_t place = checksum[0];
  require(!attempt([&] { return decode_bundle(image.substr(0, place % image.size())); }),
          "a truncated bundle is refused");
  char& byte = image[place / 8 % image.size()];
  byte = static_cast<char>(byte ^ 1 << place % 8);
  require(!attempt([&] { return decode_bundle(image); }), "a bundle with one wrong bit is refused");
}

}  // namespace cupola::fuzz
