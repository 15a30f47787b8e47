#include "backend/host/declarations.h"

#include <algorithm>

#include "base/text.h"

namespace cupola::host {
namespace {

// A word whose brackets are not a parameter list.
bool takes_operand(std::string_view word) {
  return word == "__attribute__" || word == "alignas" || word == "decltype" || word == "noexcept" ||
         word == "__launch_bounds__" || word == "__cluster_dims__" || word == "__typeof__";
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

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// A parameter's name is the word that comes once it has a type.
Parameter parameter_at(const Tokens& tokens, size_t first) {
  Parameter parameter{};
  bool has_type = false;
  size_t i = first;
  while (i < tokens.size()) {
    const std::string_view token = tokens[i];
    const bool opens_declarator = token == "(" && (tokens[i + 1] == "*" || tokens[i + 1] == "&");
    if (takes_operand(token)) {
      has_type |= token == "decltype" || token == "__typeof__";
      i = tokens.after(i + 1);
    } else if (token == "[" && tokens[i + 1] == "[") {
      i = tokens.after(i);
    } else if (token == "<") {
      i = after_template_arguments(tokens, i);
    } else if (!opens_declarator && is_among(token, {"(", ")", "[", ",", "="})) {
      break;
    } else {
      const bool is_builtin_type = is_among(token, {"void", "bool", "char", "short", "int", "long", "signed",
                                                    "unsigned", "float", "double", "__int128"});
      const bool is_qualifier =
          is_class_key(token) || is_among(token, {"const", "volatile", "__restrict__", "__restrict",
                                                  "typename", "template", "register"});
      const bool is_name = tokens.is_word(i) && !is_qualifier;
      parameter.has_name = is_name && has_type && !is_builtin_type && tokens[i - 1] != ":";
      if (parameter.has_name) break;
      has_type |= is_name;
      parameter.is_pack |= token == ".";
      ++i;
    }
  }
  parameter.name = i;
  return parameter;
}

// The `<` that the `>` at `closing` matches.
size_t start_of_template_arguments(const Tokens& tokens, size_t closing) {
  size_t depth = 0;
  for (size_t i = closing; i < tokens.size() && tokens[i] != ";"; --i) {
    if (tokens[i] == ")" || tokens[i] == "]") i = tokens.opening(i);
    if (tokens[i] == ">" && tokens[i - 1] != "-") ++depth;
    if (tokens[i] == "<" && --depth == 0) return i;
  }
  return tokens.size();
}

// The start of the postfix expression that ends before `end`, such as ns::k<T>, table[i] or (*pointer).
size_t start_of_callee(const Tokens& tokens, size_t end) {
  const auto is_name = [&](size_t i) {
    return tokens.is_word(i) &&
           !is_among(tokens[i], {"if", "else", "for", "while", "do", "return", "constexpr"});
  };
  size_t start = end;
  while (start < tokens.size()) {
    const std::string_view last = tokens[start - 1];
    if (last == ")" || last == "]") {
      start = tokens.opening(start - 1);
      // Another bracket before a round one closes the condition of an `if` or a loop.
      if (last == ")" && tokens[start - 1] == ")") break;
    } else if (last == ">") {
      start = start_of_template_arguments(tokens, start - 1);
    } else if (is_name(start - 1)) {
      start -= tokens[start - 2] == "template" ? 2 : 1;
      const std::string joiner = tokens.text(start - 2, start);
      if (joiner != "::" && joiner != "->" && tokens[start - 1] != ".") break;
      start -= tokens[start - 1] == "." ? 1 : 2;
      if (joiner == "::" && tokens[start - 1] == ")") break;
    } else {
      break;
    }
  }
  return start;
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

std::vector<Parameter> parameters(const Tokens& tokens, size_t opening) {
  std::vector<Parameter> found;
  const size_t closing = tokens.closing(opening);
  if (closing == opening + 2 && tokens[opening + 1] == "void") return found;
  for (size_t i = opening + 1; i < closing;) {
    found.push_back(parameter_at(tokens, i));
    while (i < closing && tokens[i] != ",") {
      const size_t closed = tokens[i] == "<" ? after_template_arguments(tokens, i) : tokens.size();
      i = closed <= closing ? closed : tokens.after(i);
    }
    ++i;
  }
  return found;
}

std::optional<Launch> launch_at(const Tokens& tokens, size_t chevrons) {
  // nvcc also takes `<< <`, which is how some editors leave it.
  const auto has_three = [&](size_t first, std::string_view token) {
    return tokens[first] == token && tokens[first + 1] == token && tokens[first + 2] == token;
  };
  if (!has_three(chevrons, "<") || tokens[chevrons - 1] == "operator") return std::nullopt;
  const size_t callee = start_of_callee(tokens, chevrons);
  for (size_t i = chevrons + 3; callee < chevrons && i < tokens.size() && tokens[i] != ";";
       i = tokens.after(i)) {
    if (has_three(i, ">") && tokens[i + 3] == "(") return Launch{callee, i, tokens.closing(i + 3)};
  }
  return std::nullopt;
}

}  // namespace cupola::host
