#include "compile/fields.h"

#include "base/bytes.h"

namespace cupola {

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

void FieldWriter::add(const std::vector<backend::Symbol>& symbols) {
  add(symbols.size());
  for (const backend::Symbol& symbol : symbols) {
    add(symbol.linkage_name);
    add(symbol.probe);
    add(symbol.instantiations);
    add(symbol.refusal);
  }
}

uint64_t FieldReader::number() { return read_at<uint64_t>(take(sizeof(uint64_t)), 0, "number"); }

bool FieldReader::flag() {
  const uint64_t value = number();
  if (value > 1) fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is damaged: it has ", value, " for a flag");
  return value == 1;
}

std::vector<backend::Symbol> FieldReader::symbols() {
  return list([&] { return backend::Symbol{text(), text(), list([&] { return text(); }), text()}; });
}

std::string_view FieldReader::take(uint64_t size) {
  const std::string_view part = part_of(rest_, 0, size, "field");
  rest_.remove_prefix(size);
  return part;
}

}  // namespace cupola
