#include "backend/host/declarations.h"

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

// The end of the declarator whose name is before `from`. After a `<`, a comma may be a template's, so the
// declarator is taken to be the last.
size_t declarator_end(const Tokens& tokens, size_t from) {
  bool commas_count = true;
  size_t i = from;
  for (; i < tokens.size() && tokens[i] != ";" && !(commas_count && tokens[i] == ","); i = tokens.after(i)) {
    commas_count &= tokens[i] != "<";
  }
  return i;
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
    } else if (token == "(" || token == "}") {
      return {};
    } else if (token == "[" || token == "=" || token == "{" || token == "," || token == ";") {
      const size_t end = declarator_end(tokens, i);
      if (name < tokens.size() && tokens[name - 1] != ":") found.push_back({name, end});
      if (tokens[end] != ",") return end < tokens.size() ? found : std::vector<Declarator>{};
      name = tokens.size();
      i = end + 1;
    } else {
      may_define_class |= is_class_key(token);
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
