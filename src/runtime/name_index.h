#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/program.h"

namespace cupola {

// Finds a module's kernels, or its variables, by the names that people use for them.
class NameIndex {
 public:
  struct Entry {
    std::string name;    // "ns::scale<float>"
    std::string listed;  // with its parameters, if it is overloaded
    const backend::Symbol* symbol;
  };

  // `noun` is what messages call a symbol.
  NameIndex(std::span<const backend::Symbol> symbols, std::string_view noun);

  // Sorted by name.
  std::span<const Entry> entries() const { return entries_; }

  // Null if nothing fits. Fails if several do.
  const Entry* find(std::string_view name) const;
  [[noreturn]] void refuse_unknown(std::string_view name) const;

 private:
  std::string_view noun_;
  std::vector<Entry> entries_;
  // From the most exact spellings to the loosest, each without its spaces.
  std::array<std::map<std::string, std::vector<size_t>>, 3> tiers_;
};

}  // namespace cupola
