// Numbers of 64 bits, little-endian, and counted texts and lists. The kernel cache and bundles are made of
// them, so their layout is a stored format. A list of them can be read only one way, and so also makes a key.
#pragma once

#include <string>
#include <vector>

#include "backend/program.h"

namespace cupola {

class FieldWriter {
 public:
  void add(uint64_t number);
  void add(std::string_view text);
  void add(const std::vector<std::string>& texts);
  void add(const std::vector<backend::Symbol>& symbols);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Fails with CUPOLA_ERROR_INVALID_BINARY where the bytes run out.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  uint64_t number();
  bool flag();
  std::string text() { return std::string(take(number())); }
  std::vector<backend::Symbol> symbols();
  bool at_end() const { return rest_.empty(); }

  template <class Read>
  auto list(const Read& read) {
    std::vector<decltype(read())> items;
    for (uint64_t left = number(); left > 0; --left) items.push_back(read());
    return items;
  }

 private:
  std::string_view take(uint64_t size);

  std::string_view rest_;
};

}  // namespace cupola
