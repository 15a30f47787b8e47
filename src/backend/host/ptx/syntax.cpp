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

template <class Declared>
const Declared* declared_in(const std::map<std::string, Declared, std::less<>>& scope,
                            std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  auto found = scope.find(name);
  if (found == scope.end() && stem != name) found = scope.find(concat(stem, '<'));
  return found != scope.end() ? &found->second : nullptr;
}

}  // namespace

void LastingRegisters::close() {
  if (scopes_.size() > 1) scopes_.pop_back();
}

const LastingRegisters::Register& LastingRegisters::declare(std::string name, std::string_view type) {
  return scopes_.back()[std::move(name)] = {std::string(type), count_++};
}

const LastingRegisters::Register* LastingRegisters::find(std::string_view name) const {
  const Register* found = nullptr;
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend() && found == nullptr; ++scope)
    found = declared_in(*scope, name);
  return found;
}

bool is_word(std::string_view token) {
  return !token.empty() && (continues_word(token[0]) || token[0] == '%');
}

// `%=` makes a label unique, which each already is here.
Program::Program(std::string_view text, LastingRegisters& lasting)
    : text_(replace_all(replace_all(text, "%%", "%"), "%=", "")),
      tokens_(tokenize(text_)),
      lasting_(lasting) {
  while (!peek().empty()) read_statement();
}

std::optional<Program::Declaration> Program::find(std::string_view name, size_t scope) const {
  for (;; scope = scopes_[scope].parent) {
    if (const Declaration* found = declared_in(scopes_[scope].declarations, name)) return *found;
    if (scopes_[scope].depth == 0) return std::nullopt;
  }
}

// A lasting register is looked up as it is used, since a brace later in the statement may end it.
void Program::note_use(std::string_view word) {
  const LastingRegisters::Register* lasting = find(word, scope_) ? nullptr : lasting_.find(word);
  if (lasting != nullptr)
    scopes_[scope_].declarations.emplace(word, Declaration{lasting->type, scope_, lasting->serial});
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

// For the brace that has just been read.
bool Program::is_closed_in_statement() const {
  size_t open = 1;
  for (size_t at = next_; at < tokens_.size() && open > 0; ++at)
    open += tokens_[at] == "{" ? 1 : tokens_[at] == "}" ? -1 : 0;
  return open == 0;
}

void Program::read_statement() {
  if (accept(";")) return;
  if (scopes_[scope_].depth < kDeepestScope && accept("{")) {
    const bool is_lasting = !is_closed_in_statement();
    if (is_lasting) lasting_.open();
    scopes_.push_back({.parent = scope_, .depth = scopes_[scope_].depth + 1, .is_lasting = is_lasting});
    scope_ = scopes_.size() - 1;
    return;
  }
  if (accept("}")) {
    if (scopes_[scope_].depth > 0) {
      scope_ = scopes_[scope_].parent;
    } else {  // an earlier statement opened it
      lasting_.close();
      scope_ = scopes_.size();
      scopes_.emplace_back();
    }
    return;
  }

  Statement statement{.scope = scope_};
  if (accept("@")) {
    if (accept("!")) statement.guard.emplace_back("!");
    note_use(statement.guard.emplace_back(take()));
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
    if (!scopes_[scope_].declarations.emplace(statement.name, Declaration{.scope = scope_}).second)
      refuse_syntax(statement.name);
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
    const std::string key = concat(name, is_numbered ? "<" : "");
    Declaration& declared = scopes_[scope_].declarations[key] = {std::string(type), scope_};
    if (scopes_[scope_].is_lasting) declared.lasting_serial = lasting_.declare(key, type).serial;
  } while (accept(","));
  expect(";");
}

Operand Program::read_operand() {
  Operand operand;
  if (accept("[")) operand.shape = Operand::Shape::address;
  if (operand.shape == Operand::Shape::single && accept("{")) operand.shape = Operand::Shape::vector;
  do {
    // No row takes coordinates, as in `[map, {x, y}]`. They are read so that the refusal names the
    // instruction.
    if (operand.shape == Operand::Shape::address && !operand.parts.empty() && peek() == "{") {
      std::ranges::move(read_operand().parts, std::back_inserter(operand.parts));
    } else {
      operand.parts.push_back(read_expression());
    }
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
    note_use(take());
    while (open > 0 && accept(")")) --open;
  } while (accept_any({"+", "-", "*", "/", "<<", ">>", "&", "^"}) || (open > 0 && accept("|")));
  if (open > 0) refuse_syntax(peek());
  return {tokens_.data() + first, tokens_.data() + next_};
}

}  // namespace cupola::host::ptx
