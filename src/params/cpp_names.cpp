#include "params/cpp_names.h"

#include <cxxabi.h>

#include <bit>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/text.h"

namespace cupola {
namespace {

constexpr size_t kNone = std::string_view::npos;

// Calls `visit` with the index of each character that no bracket encloses, outermost opening ones included.
template <class Visitor>
void for_each_outermost(std::string_view text, const Visitor& visit) {
  size_t round = 0;
  size_t angle = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (round == 0 && angle == 0) visit(i);
    if (c == '(' || c == '[' || c == '{') ++round;
    if ((c == ')' || c == ']' || c == '}') && round > 0) --round;
    // Between round brackets, these may be operators.
    if (c == '<' && round == 0) ++angle;
    if (c == '>' && round == 0 && angle > 0) --angle;
  }
}

size_t last_outermost(std::string_view text, char wanted) {
  size_t found = kNone;
  for_each_outermost(text, [&](size_t i) {
    if (text[i] == wanted) found = i;
  });
  return found;
}

// NVRTC moves what has internal linkage into a namespace of its own making.
void remove_internal_namespaces(std::string& name) {
  constexpr std::string_view kPrefix = "_INTERNAL_";
  for (size_t at = name.find(kPrefix); at != kNone; at = name.find(kPrefix, at)) {
    size_t end = at;
    while (end < name.size() && is_word_character(name[end])) ++end;
    if ((at == 0 || !is_word_character(name[at - 1])) && name.compare(end, 2, "::") == 0) {
      name.erase(at, end + 2 - at);
    } else {
      at = end;
    }
  }
}

std::optional<std::string> run_demangler(const std::string& symbol) {
  int status = 0;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, &status), &std::free);
  if (status == -1) throw std::bad_alloc();
  return text != nullptr ? std::optional<std::string>(text.get()) : std::nullopt;
}

// The numbers in the references to earlier parts, "S1_" to "S9Z_". A match within an identifier does no harm.
std::vector<std::string_view> reference_numbers(std::string_view symbol) {
  const auto is_numeral = [](char c) { return is_digit(c) || (c >= 'A' && c <= 'Z'); };
  std::vector<std::string_view> numbers;
  for (size_t end = symbol.find('_', 3); end != kNone; end = symbol.find('_', end + 1)) {
    if (symbol[end - 1] == 'S' || !is_numeral(symbol[end - 1])) continue;
    if (symbol[end - 2] == 'S') {
      numbers.push_back(symbol.substr(end - 1, 1));
    } else if (symbol[end - 3] == 'S' && is_digit(symbol[end - 2])) {
      numbers.push_back(symbol.substr(end - 2, 2));
    }
  }
  return numbers;
}

// The name of a type that is local to a function template repeats that template's arguments.
size_t count_local_scopes(std::string_view symbol) {
  size_t count = 0;
  for (size_t at = symbol.find('Z', 2); at < symbol.size() - 1; at = symbol.find('Z', at + 1)) {
    const char next = symbol[at + 1];
    count += is_digit(next) || next == 'N' || next == 'L' || next == 'S' || next == 'Z' ? 1 : 0;
  }
  return count;
}

// Each reference can double a name, so forty levels of Pair<T, T> make a short symbol and a terabyte of text,
// and the demangler cannot be stopped. It is therefore shown a few more references at a time, with the later
// ones pointed at an early, short part.
std::optional<std::string> demangle_within_limits(const std::string& symbol) {
  constexpr size_t kLongestSymbol = 1024;  // the demangler's own limit
  constexpr size_t kLongestName = size_t{64} << 10;
  constexpr size_t kLongestTrial = size_t{1} << 20;
  constexpr size_t kMostLocalScopes = 12;
  if (symbol.size() > kLongestSymbol || count_local_scopes(symbol) > kMostLocalScopes) return std::nullopt;

  const std::vector<std::string_view> numbers = reference_numbers(symbol);
  for (size_t shown = 0, length = 4 * symbol.size();;) {
    shown += std::bit_width(kLongestTrial / length) - 1;
    std::string trial = symbol;
    for (size_t i = shown; i < numbers.size(); ++i) {
      const size_t digits = numbers[i].size();
      trial.replace(static_cast<size_t>(numbers[i].data() - symbol.data()), digits, digits, '0');
    }
    std::optional<std::string> name = run_demangler(trial);
    if (!name || name->size() > kLongestName) return std::nullopt;
    if (shown >= numbers.size()) return name;
    length = std::max(name->size(), symbol.size());
  }
}

// For a link, nvcc puts "__nv_static_4_abcd_" before what is private to a file, where 4 is the length of
// abcd.
std::optional<std::string> without_static_prefix(std::string_view symbol) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!symbol.starts_with(kPrefix)) return std::nullopt;
  size_t length = 0;
  const char* end = std::from_chars(symbol.data() + kPrefix.size(), symbol.end(), length).ptr;
  const std::string_view rest(end, symbol.end());
  if (length >= rest.size() || rest.size() - length <= 2) return std::nullopt;
  return std::string(rest.substr(length + 2));
}

}  // namespace

std::optional<std::string> demangle(const std::string& symbol) {
  if (const auto plain = without_static_prefix(symbol))
    return plain->starts_with("_Z") ? demangle(*plain) : plain;
  const auto text = symbol.starts_with("_Z") ? demangle_within_limits(symbol) : std::nullopt;
  if (!text) return std::nullopt;
  std::string name = replace_all(*text, "(anonymous namespace)::", "");
  remove_internal_namespaces(name);
  return name;
}

std::optional<FunctionName> demangle_function(const std::string& symbol) {
  const auto text = demangle(symbol);
  if (!text || !text->ends_with(')')) return std::nullopt;
  const size_t opening = last_outermost(*text, '(');
  if (opening == kNone) return std::nullopt;

  std::string_view name = std::string_view(*text).substr(0, opening);
  name.remove_prefix(last_outermost(name, ' ') + 1);  // a template's return type
  return FunctionName{std::string(name), split_list(text->substr(opening + 1, text->size() - opening - 2))};
}

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items;
  if (trim(list).empty()) return items;
  size_t start = 0;
  for_each_outermost(list, [&](size_t i) {
    if (list[i] != ',') return;
    items.emplace_back(trim(list.substr(start, i - start)));
    start = i + 1;
  });
  items.emplace_back(trim(list.substr(start)));
  return items;
}

std::string_view without_scope(std::string_view name) { return name.substr(last_outermost(name, ':') + 1); }

std::string_view without_template_arguments(std::string_view name) {
  return name.ends_with('>') ? name.substr(0, last_outermost(name, '<')) : name;
}

std::string local_symbol(std::string_view function, std::string_view variable) {
  const std::string scope =
      function.starts_with("_Z") ? std::string(function.substr(2)) : concat(function.size(), function);
  return concat("_ZZ", scope, 'E', variable.size(), variable);
}

std::string enclosing_function(std::string_view symbol, std::string_view variable) {
  const std::string ending = concat('E', variable.size(), variable);
  if (!symbol.starts_with("_ZZ") || !symbol.ends_with(ending)) return "";
  return concat("_Z", symbol.substr(3, symbol.size() - 3 - ending.size()));
}

}  // namespace cupola
