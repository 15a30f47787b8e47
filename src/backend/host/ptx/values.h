// C++ that reads and writes the registers and constants of one `asm` statement.
#pragma once

#include <map>
#include <span>

#include "backend/host/ptx/syntax.h"

namespace cupola::host::ptx {

// One of a statement's C++ operands, as in `"+r"(x)`.
struct Binding {
  std::string constraint;
  std::string expression;
};

// Each register is a local variable: an unsigned integer that holds its bits. Types are named as in PTX.
class Values {
 public:
  // `prefix` starts the name of each variable and label. These throw Unsupported.
  Values(const Program& program, std::span<const Binding> bindings, std::string prefix);

  std::string read(const Expression& expression, std::string_view type, size_t scope);
  // A statement that stores `value`, which is extended or cut to the register's width.
  std::string write(const Expression& target, std::string_view value, size_t scope);
  std::string label(std::string_view name, size_t scope);
  bool is_predicate(const Expression& expression, size_t scope) const;

  // What comes before the instructions, which must have been written by then, and what comes after them.
  const std::string& prologue() const { return prologue_; }
  const std::string& epilogue() const { return epilogue_; }

 private:
  using Key = std::pair<size_t, std::string>;  // a scope, and a name in PTX

  void bind(const Binding& binding, const std::string& name);
  std::optional<size_t> binding_index(std::string_view word) const;
  std::optional<std::string> variable(std::string_view word, size_t scope);
  std::string integer(std::string_view word, size_t scope);

  const Program& program_;
  const std::span<const Binding> bindings_;
  const std::string prefix_;
  std::map<Key, std::string> names_;
  std::string prologue_;
  std::string epilogue_;
};

}  // namespace cupola::host::ptx
