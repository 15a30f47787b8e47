#include "backend/host/ptx/asm_statement.h"

#include <algorithm>

#include "backend/host/ptx/lowering.h"
#include "base/text.h"

namespace cupola::host::ptx {
namespace {

bool is_string(std::string_view token) {
  return token.size() >= 2 && token.ends_with('"') && (token.starts_with('"') || token.starts_with("R\""));
}

std::string contents_of_string(std::string_view literal) {
  if (literal.starts_with('R')) {
    const size_t start = literal.find('(') + 1;
    return std::string(literal.substr(start, literal.rfind(')') - start));
  }
  std::string text;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    const bool is_escape = literal[i] == '\\';
    const char c = literal[is_escape ? ++i : i];
    text += !is_escape ? c : c == 'n' ? '\n' : c == 't' || c == 'r' ? ' ' : c;
  }
  return text;
}

// Joins the string literals that start at `at`, and moves past them.
std::string take_strings(const Tokens& tokens, size_t& at) {
  std::string text;
  for (; is_string(tokens[at]); ++at) text += contents_of_string(tokens[at]);
  return text;
}

// The outputs and then the inputs. What the statement clobbers does not matter, since it becomes plain C++.
std::vector<Binding> read_bindings(const Tokens& tokens, size_t at, size_t end) {
  std::vector<Binding> bindings;
  for (int colons = 0; at < end && colons < 3;) {
    if (tokens[at] == ":" || tokens[at] == ",") {
      colons += tokens[at++] == ":" ? 1 : 0;
      continue;
    }
    std::string constraint = take_strings(tokens, at);
    if (constraint.empty() || tokens[at] != "(") throw Unsupported("an asm statement of this form");
    bindings.push_back({std::move(constraint), tokens.text(at, tokens.after(at))});
    at = tokens.after(at);
  }
  return bindings;
}

// As declare.cuh's CUPOLA_REFUSED. The text quotes the source, and goes into a string of the assembly.
std::string refusal_mark(std::string feature) {
  constexpr size_t kLongest = 200;
  feature.resize(std::min(feature.size(), kLongest));
  std::ranges::replace_if(feature, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  return concat(R"(__asm__ volatile(".ident \"cupola refuses: )", feature, R"(\""))");
}

}  // namespace

Replacement translate_asm(const Tokens& tokens, size_t opening, ModuleState& state) {
  try {
    size_t at = opening + 1;
    const std::string text = take_strings(tokens, at);
    return {lower(text, read_bindings(tokens, at, tokens.closing(opening)), state), true};
  } catch (const Unsupported& unsupported) {
    return {refusal_mark(unsupported.feature), false};
  }
}

}  // namespace cupola::host::ptx
