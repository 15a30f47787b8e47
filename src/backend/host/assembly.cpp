#include "backend/host/assembly.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace cupola::host {
namespace {

constexpr std::string_view kRefusalMark = "\"cupola refuses: ";

bool is_symbol_part(char c) { return is_word_character(c) || c == '.' || c == '$' || (c & 0x80) != 0; }

// Takes the next name or number from the start of `text`. Empty if there is none.
std::string_view take_word(std::string_view& text) {
  const auto* first = std::ranges::find_if(text, is_symbol_part);
  const auto* end = std::find_if_not(first, text.end(), is_symbol_part);
  text = {end, text.end()};
  return {first, end};
}

size_t take_number(std::string_view& text) {
  const std::string_view digits = take_word(text);
  size_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

std::string_view last_string(std::string_view text) {
  const size_t end = text.rfind('"');
  if (end == std::string_view::npos || end == 0) return {};
  const size_t first = text.rfind('"', end - 1) + 1;
  return text.substr(first, end - first);
}

bool is_label(std::string_view line) { return line.ends_with(':') && !is_space(line[0]); }

}  // namespace

Assembly::Assembly(std::string_view text) {
  enter(".text");
  for (const std::string_view line : split(text, '\n')) read_line(line);
}

std::optional<size_t> Assembly::section_of(std::string_view symbol) const {
  if (const auto alias = aliases_.find(symbol); alias != aliases_.end()) symbol = alias->second;
  const auto found = definitions_.find(symbol);
  return found != definitions_.end() ? std::optional(found->second) : std::nullopt;
}

void Assembly::read_line(std::string_view line) {
  if (trim(line).starts_with('#') || trim(line).starts_with("//")) return;
  std::string_view rest = line;
  const std::string_view first = take_word(rest);
  if (is_label(line)) {
    definitions_.emplace(first, current_);
  } else if (rest.starts_with(" = ")) {
    aliases_.emplace(first, take_word(rest));
  } else if (first.starts_with('.')) {
    read_directive(first, trim(rest));
  } else {
    add_references(rest);
  }
}

void Assembly::read_directive(std::string_view directive, std::string_view operands) {
  if (directive == ".loc") {
    place_.file = files_[take_number(operands)];
    place_.line = take_number(operands);
  } else if (directive == ".file" && !operands.starts_with('"')) {
    files_[take_number(operands)] = last_string(operands);
  } else if (directive == ".section") {
    enter(take_word(operands));
  } else if (directive == ".text" || directive == ".data" || directive == ".bss") {
    enter(directive);
  } else if (directive == ".set") {
    const std::string_view alias = take_word(operands);
    aliases_.emplace(alias, take_word(operands));
  } else if (directive == ".ident" && operands.starts_with(kRefusalMark)) {
    sections_[current_].refusals.push_back({last_string(operands).substr(kRefusalMark.size() - 1), place_});
  } else if (directive == ".quad" || directive == ".xword") {
    add_references(operands);
  }
}

void Assembly::enter(std::string_view section_name) {
  current_ = sections_by_name_.try_emplace(section_name, sections_.size()).first->second;
  if (current_ == sections_.size()) sections_.push_back({section_name});
  if (!section_name.starts_with(".text")) place_ = {};
}

void Assembly::add_references(std::string_view operands) {
  if (sections_[current_].name.starts_with(".debug")) return;
  while (!operands.empty()) {
    const bool is_register =
        operands.starts_with(", %") || operands.starts_with("(%") || operands.starts_with("\t%");
    const std::string_view word = take_word(operands);
    if (!is_register && !word.empty() && !is_digit(word[0]) && word[0] != '$')
      sections_[current_].references.push_back({word, place_});
  }
}

std::vector<std::string_view> labels_with(std::string_view assembly, std::string_view part) {
  std::vector<std::string_view> labels;
  for (size_t at = assembly.find(part); at != std::string_view::npos; at = assembly.find(part, at)) {
    const size_t first = assembly.rfind('\n', at) + 1;
    at = assembly.find('\n', at);
    std::string_view line = assembly.substr(first, at - first);
    if (is_label(line) && !line.starts_with(".L")) labels.push_back(take_word(line));
  }
  return labels;
}

std::set<std::string_view> symbols_declared(std::string_view assembly, std::string_view directive) {
  std::set<std::string_view> symbols;
  for (std::string_view line : split(assembly, '\n')) {
    if (take_word(line) == directive) symbols.insert(take_word(line));
  }
  return symbols;
}

}  // namespace cupola::host
