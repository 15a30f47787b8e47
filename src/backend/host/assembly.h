#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cupola::host {

// What refers to what, in the assembly of a module whose functions and variables each have a section. It
// points into that text.
class Assembly {
 public:
  // Known only if the module was compiled with line information.
  struct Place {
    std::string_view file;
    size_t line = 0;
  };
  struct Use {
    std::string_view name;  // of a symbol, a register, or a feature
    Place place;
  };
  struct Section {
    std::string_view name;
    std::vector<Use> references;
    std::vector<Use> refusals;  // from CUPOLA_REFUSED
  };

  explicit Assembly(std::string_view text);

  const std::vector<Section>& sections() const { return sections_; }
  // An index into those; nothing if the module does not define it.
  std::optional<size_t> section_of(std::string_view symbol) const;

 private:
  void read_line(std::string_view line);
  void read_directive(std::string_view directive, std::string_view operands);
  void enter(std::string_view section_name);
  void add_references(std::string_view operands);

  std::vector<Section> sections_;
  std::unordered_map<std::string_view, size_t> sections_by_name_;
  std::unordered_map<std::string_view, size_t> definitions_;
  std::unordered_map<std::string_view, std::string_view> aliases_;
  std::map<size_t, std::string_view> files_;
  size_t current_ = 0;
  Place place_;
};

// The symbols that `assembly` defines and that have `part` in their names.
std::vector<std::string_view> labels_with(std::string_view assembly, std::string_view part);
// Those that it names in a directive such as ".globl".
std::set<std::string_view> symbols_declared(std::string_view assembly, std::string_view directive);

}  // namespace cupola::host
