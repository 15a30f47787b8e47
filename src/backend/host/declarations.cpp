#include "backend/host/declarations.h"

#include "base/text.h"

namespace cupola::host {
namespace {

// A word whose brackets are not a parameter list.
bool takes_operand(std::string_view word) {
  return word == "__attribute__" || word == "alignas" || word == "decltype" || word == "noexcept" ||
         word == "__launch_bounds__" || word == "__typeof__";
}

bool is_class_key(std::string_view word) {
  return word == "struct" || word == "class" || word == "union" || word == "enum";
}

size_t after_template_arguments(const Tokens& tokens, size_t opening) {
  size_t depth = 0;
  for (size_t i = opening; i < tokens.size() && tokens[i] != ";"; i = tokens.after(i)) {
    if (tokens[i] == "<") ++depth;
    if (tokens[i] == ">" && --depth == 0) return i + 1;
  }
  return tokens.size();
}

// The comma or semicolon after `from`. In an initializer, a `<` after a name is taken to open a template's
// arguments if a `>` closes them before any `=`.
size_t declarator_end(const Tokens& tokens, size_t from) {
  size_t i = from;
  while (i < tokens.size() && tokens[i] != ";" && tokens[i] != ",") {
    const bool may_open = tokens[i] == "<" && tokens.is_word(i - 1);
    const size_t closed = may_open ? after_template_arguments(tokens, i) : tokens.size();
    i = closed < tokens.size() && !tokens.find("=", i, closed) ? closed : tokens.after(i);
  }
  return i;
}

size_t start_of_qualified(const Tokens& tokens, size_t name) {
  while (tokens[name - 1] == ":" && tokens[name - 2] == ":" && tokens.is_word(name - 3)) name -= 3;
  return name;
}

// In `float (*table[4])(float)`, the name in the bracket at `opening`.
std::optional<size_t> bracketed_name(const Tokens& tokens, size_t opening) {
  if (tokens[opening + 1] != "*") return std::nullopt;
  size_t i = opening + 1;
  while (tokens[i] == "*" || tokens.is_word(i)) ++i;
  return tokens.is_word(i - 1) && tokens[i] != "(" ? std::optional(i - 1) : std::nullopt;
}

// No list of parameters starts as `Complex one(1, 0)` does.
bool opens_initializer(const Tokens& tokens, size_t opening) {
  const std::string_view first = tokens[opening + (tokens[opening + 1] == "-" ? 2 : 1)];
  return !first.empty() && (is_digit(first[0]) || first == "true" || first == "false");
}

}  // namespace

std::vector<Declarator> variable_declarators(const Tokens& tokens, size_t start) {
  std::vector<Declarator> found;
  size_t name = tokens.size();  // none yet
  bool may_define_class = false;
  for (size_t i = start; i < tokens.size();) {
    const std::string_view token = tokens[i];
    if (token == "operator" || token == "typedef" || token == "using" || token == "template") return {};
    if (takes_operand(token)) {
      i = tokens.after(i + 1);
    } else if (token == "[" && tokens[i + 1] == "[") {
      i = tokens.after(i);
    } else if (token == "<") {
      i = after_template_arguments(tokens, i);
    } else if (token == "{" && may_define_class) {
      may_define_class = false;
      name = tokens.size();
      i = tokens.after(i);
    } else if (token == "}" ||
               (token == "(" && !bracketed_name(tokens, i) && !opens_initializer(tokens, i))) {
      return {};
    } else if (tokens.is_opening(i) || token == "=" || token == "," || token == ";") {
      if (token == "(") name = bracketed_name(tokens, i).value_or(name);
      const size_t end = declarator_end(tokens, i);
      if (name < tokens.size()) found.push_back({start_of_qualified(tokens, name), name, end});
      if (tokens[end] != ",") return end < tokens.size() ? found : std::vector<Declarator>{};
      name = tokens.size();
      i = end + 1;
    } else {
      // Past a class's name, a brace starts a variable's initializer.
      const bool is_after_class_name =
          tokens.is_word(i) && is_class_key(tokens[i - 2]) && !is_class_key(tokens[i - 1]);
      may_define_class = is_class_key(token) || (may_define_class && !is_after_class_name);
      if (tokens.is_word(i)) name = i;
      ++i;
    }
  }
  return {};
}

std::optional<FunctionHead> function_head(const Tokens& tokens, size_t from) {
  FunctionHead head{.name = from, .params = tokens.size()};
  size_t i = from;
  while (i < tokens.size() && tokens[i] != "{" && tokens[i] != ";") {
    if (takes_operand(tokens[i]) && tokens[i + 1] == "(") {
      i = tokens.after(i + 1);
      continue;
    }
    if (head.params == tokens.size()) {
      if (tokens[i] == "(") head.params = i;
      if (tokens.is_word(i)) {
        head.qualified = tokens[i - 1] == ":";
        if (!head.qualified) head.name = i;
      }
      if (const size_t next = tokens[i] == "<" ? after_template_arguments(tokens, i) : tokens.size();
          next < tokens.size()) {
        i = next;
        continue;
      }
    }
    i = tokens.after(i);
  }
  head.end = i;
  return i < tokens.size() && head.params < i ? std::optional(head) : std::nullopt;
}

}  // namespace cupola::host
