#include "compile/cache_entry.h"

#include "base/error.h"

namespace cupola {
namespace {

constexpr std::string_view kMagic = "CUPOLAKC";
constexpr uint64_t kFormatVersion = 4;

std::string header_for(const Digest& key, std::string_view body) {
  FieldWriter fields;
  const Digest checksum = digest_of(body);
  for (const uint64_t word : {kFormatVersion, key[0], key[1], checksum[0], checksum[1]}) fields.add(word);
  return concat(kMagic, fields.bytes());
}
constexpr size_t kHeaderSize = kMagic.size() + 5 * sizeof(uint64_t);

}  // namespace

std::string encode_entry(const Digest& key, const backend::Binary& binary) {
  FieldWriter body;
  body.add(binary.image);
  body.add(binary.log);
  body.add(binary.kernels);
  body.add(binary.variables);
  body.add(binary.sources.size());
  for (const auto& [path, name, text] : binary.sources) {
    for (const std::string* field : {&path, &name, &text}) body.add(*field);
  }
  body.add(binary.intermediate);
  body.add(uint64_t{binary.in_lockstep});
  return header_for(key, body.bytes()) + body.bytes();
}

std::optional<backend::Binary> decode_entry(const Digest& key, std::string_view entry) {
  if (entry.size() < kHeaderSize || !entry.starts_with(header_for(key, entry.substr(kHeaderSize))))
    return std::nullopt;
  FieldReader body(entry.substr(kHeaderSize));
  const auto text = [&] { return body.text(); };
  const auto source = [&] { return backend::Source{text(), text(), text()}; };
  try {
    backend::Binary binary{text(), text(),     body.symbols(), body.symbols(), body.list(source),
                           text(), body.flag()};
    return body.at_end() ? std::optional(std::move(binary)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cupola
