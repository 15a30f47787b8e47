#include "backend/host/ptx/syntax.h"

#include <algorithm>

#include "base/text.h"

namespace cupola::host::ptx {
namespace {

constexpr size_t kDeepestScope = 32;

bool continues_word(char c) { return is_word_character(c) || c == '$' || c == '.'; }

size_t word_length(std::string_view rest) {
  const bool is_decimal = is_digit(rest[0]) && rest.substr(1, 1).find_first_of("xXfFdD") != 0;
  size_t length = 1;
  while (length < rest.size()) {
    const bool is_exponent_sign = is_decimal && (rest[length] == '-' || rest[length] == '+') &&
                                  (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    if (rest.substr(length).starts_with("::")) {
      length += 2;
    } else if (continues_word(rest[length]) || is_exponent_sign) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

std::vector<std::string_view> tokenize(std::string_view rest) {
  std::vector<std::string_view> tokens;
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = rest.find('\n');
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (!is_space(rest[0])) {
      if (is_word(rest)) length = word_length(rest);
      if (rest.starts_with("<<") || rest.starts_with(">>")) length = 2;
      tokens.push_back(rest.substr(0, length));
    }
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return tokens;
}

[[noreturn]] void refuse_syntax(std::string_view token) {
  throw Unsupported(token.empty() ? "PTX that is unfinished at the end of its asm statement"
                                  : concat("PTX with an unexpected `", token, '`'));
}

}  // namespace

bool is_word(std::string_view token) {
  return !token.empty() && (continues_word(token[0]) || token[0] == '%');
}

// `%=` makes a label unique, which each already is here.
Program::Program(std::string_view text)
    : text_(replace_all(replace_all(text, "%%", "%"), "%=", "")), tokens_(tokenize(text_)) {
  while (!peek().empty()) read_statement();
  if (scope_ != 0) refuse_syntax("");
}

std::optional<Program::Declaration> Program::find(std::string_view name, size_t scope) const {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (;; scope = scopes_[scope].parent) {
    const Scope& within = scopes_[scope];
    if (const auto found = within.types.find(name); found != within.types.end())
      return Declaration{found->second, scope};
    if (const auto found = within.numbered_types.find(stem);
        found != within.numbered_types.end() && stem != name)
      return Declaration{found->second, scope};
    if (scope == 0) return std::nullopt;
  }
}

std::string_view Program::take() {
  if (!is_word(peek())) refuse_syntax(peek());
  return tokens_[next_++];
}

bool Program::accept(std::string_view token) {
  if (peek() != token) return false;
  ++next_;
  return true;
}

void Program::expect(std::string_view token) {
  if (!accept(token)) refuse_syntax(peek());
}

void Program::read_statement() {
  if (accept(";")) return;
  if (scopes_[scope_].depth < kDeepestScope && accept("{")) {
    scopes_.push_back({.parent = scope_, .depth = scopes_[scope_].depth + 1});
    scope_ = scopes_.size() - 1;
    return;
  }
  if (scope_ != 0 && accept("}")) {
    scope_ = scopes_[scope_].parent;
    return;
  }

  Statement statement{.scope = scope_};
  if (accept("@")) {
    if (accept("!")) statement.guard.emplace_back("!");
    statement.guard.push_back(take());
  }
  statement.name = take();
  if (statement.name == ".reg" || statement.name.starts_with(".reg.")) return read_registers(statement.name);
  if (statement.name == ".pragma") {
    while (!peek().empty() && peek() != ";") ++next_;
    return;
  }
  if (statement.name.starts_with('.')) throw Unsupported(concat("the PTX directive ", statement.name));

  statement.is_label = accept(":");
  if (statement.is_label) {
    if (!scopes_[scope_].types.emplace(statement.name, "").second) refuse_syntax(statement.name);
  } else if (!peek().empty() && !accept(";")) {
    do {
      statement.operands.push_back(read_operand());
    } while (accept(","));
    expect(";");
  }
  statements_.push_back(std::move(statement));
}

void Program::read_registers(std::string_view directive) {
  const std::string_view type = (directive == ".reg" ? take() : directive.substr(4)).substr(1);
  if (type.empty() || peek().starts_with('.')) throw Unsupported(concat("a PTX register of type .", type));
  do {
    const std::string_view name = take();
    const bool is_numbered = accept("<");
    if (is_numbered) {
      take();
      expect(">");
    }
    (is_numbered ? scopes_[scope_].numbered_types : scopes_[scope_].types)[name] = type;
  } while (accept(","));
  expect(";");
}

Operand Program::read_operand() {
  Operand operand;
  if (accept("[")) operand.shape = Operand::Shape::address;
  if (operand.shape == Operand::Shape::single && accept("{")) operand.shape = Operand::Shape::vector;
  do {
    operand.parts.push_back(read_expression());
  } while (operand.shape != Operand::Shape::single && accept(","));

  if (operand.shape != Operand::Shape::single) {
    expect(operand.shape == Operand::Shape::address ? "]" : "}");
  } else if (accept("|")) {
    operand.shape = Operand::Shape::pair;
    operand.parts.push_back(read_expression());
  }
  return operand;
}

Expression Program::read_expression() {
  const size_t first = next_;
  size_t open = 0;
  const auto accept_any = [&](std::initializer_list<std::string_view> tokens) {
    return std::ranges::any_of(tokens, [&](std::string_view token) { return accept(token); });
  };
  do {
    while (accept_any({"-", "+", "~", "!", "("})) open += tokens_[next_ - 1] == "(" ? 1 : 0;
    take();
    while (open > 0 && accept(")")) --open;
  } while (accept_any({"+", "-", "*", "/", "<<", ">>", "&", "^"}) || (open > 0 && accept("|")));
  if (open > 0) refuse_syntax(peek());
  return {tokens_.data() + first, tokens_.data() + next_};
}

}  // namespace cupola::host::ptx
