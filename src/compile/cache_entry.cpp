#include "compile/cache_entry.h"

#include "base/bytes.h"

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

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  uint64_t number() { return read_at<uint64_t>(take(sizeof(uint64_t)), 0, "number"); }
  std::string text() { return std::string(take(number())); }
  bool at_end() const { return rest_.empty(); }

  template <class Read>
  auto list(const Read& read) {
    std::vector<decltype(read())> items;
    for (uint64_t left = number(); left > 0; --left) items.push_back(read());
    return items;
  }

 private:
  std::string_view take(uint64_t size) {
    const std::string_view part = part_of(rest_, 0, size, "field");
    rest_.remove_prefix(size);
    return part;
  }

  std::string_view rest_;
};

}  // namespace

void FieldWriter::add(uint64_t number) {
  bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void FieldWriter::add(std::string_view text) {
  add(text.size());
  bytes_ += text;
}

void FieldWriter::add(const std::vector<std::string>& texts) {
  add(texts.size());
  for (const std::string& text : texts) add(text);
}

std::string encode_entry(const Digest& key, const backend::Binary& binary) {
  FieldWriter body;
  body.add(binary.image);
  body.add(binary.log);
  for (const auto* symbols : {&binary.kernels, &binary.variables}) {
    body.add(symbols->size());
    for (const backend::Symbol& symbol : *symbols) {
      body.add(symbol.linkage_name);
      body.add(symbol.probe);
      body.add(symbol.instantiations);
      body.add(symbol.refusal);
    }
  }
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
  const auto symbol = [&] { return backend::Symbol{text(), text(), body.list(text), text()}; };
  const auto source = [&] { return backend::Source{text(), text(), text()}; };
  try {
    backend::Binary binary{
        text(), text(), body.list(symbol), body.list(symbol), body.list(source), text(), body.number() != 0};
    return body.at_end() ? std::optional(std::move(binary)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cupola
