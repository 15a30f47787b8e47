#include "params/cpp_names.h"

#include <cxxabi.h>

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

}  // namespace

std::optional<std::string> demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  int status = 0;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, &status), &std::free);
  if (status == -1) throw std::bad_alloc();
  if (text == nullptr) return std::nullopt;
  std::string name = replace_all(text.get(), "(anonymous namespace)::", "");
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

}  // namespace cupola
