// The text of an `asm` statement, read as PTX.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/immovable.h"

namespace cupola::host::ptx {

// `what` completes the sentence "... cannot run on the host".
struct Unsupported : std::exception {
  explicit Unsupported(std::string phrase) : feature(std::move(phrase)) {}
  const char* what() const noexcept override { return feature.c_str(); }

  std::string feature;
};

// Words and operators, as in `%1 + 4 * 8` or `!p`.
using Expression = std::vector<std::string_view>;

struct Operand {
  enum class Shape { single, pair, vector, address };  // a, a|b, {a, b} and [a]

  Shape shape = Shape::single;
  std::vector<Expression> parts;
};

// An instruction, or else a label.
struct Statement {
  size_t scope = 0;
  bool is_label = false;
  std::string_view name;  // an instruction's has its modifiers: "add.cc.u32"
  Expression guard;       // empty if there is none
  std::vector<Operand> operands;
};

// The registers that outlive the `asm` statement which declares them, because no brace of that statement
// closes around them. Later statements see them until the brace that does, so they follow the order of the
// source.
class LastingRegisters {
 public:
  struct Register {
    std::string type;
    size_t serial;  // no other declaration has it
  };

  void open() { scopes_.emplace_back(); }
  void close();
  // `r<4>` is declared as "r<".
  const Register& declare(std::string name, std::string_view type);
  const Register* find(std::string_view name) const;

 private:
  std::vector<std::map<std::string, Register, std::less<>>> scopes_{1};
  size_t count_ = 0;
};

// What the translation of one module keeps from one statement to the next.
struct ModuleState {
  size_t serial = 0;  // of its instructions
  LastingRegisters registers;
};

class Program : Immovable {
 public:
  struct Declaration {
    std::string type;  // empty for a label
    size_t scope;
    std::optional<size_t> lasting_serial;
  };

  // Throws Unsupported.
  Program(std::string_view text, LastingRegisters& lasting);

  const std::vector<Statement>& statements() const { return statements_; }
  // The register or label that `name` means within `scope`.
  std::optional<Declaration> find(std::string_view name, size_t scope) const;

 private:
  struct Scope {
    size_t parent = 0;
    size_t depth = 0;
    bool is_lasting = true;
    std::map<std::string, Declaration, std::less<>> declarations;  // that of `r<4>` is by "r<"
  };

  std::string_view peek() const { return next_ < tokens_.size() ? tokens_[next_] : std::string_view(); }
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);

  bool is_closed_in_statement() const;
  void note_use(std::string_view word);
  void read_statement();
  void read_registers(std::string_view directive);
  Operand read_operand();
  Expression read_expression();

  const std::string text_;
  const std::vector<std::string_view> tokens_;
  size_t next_ = 0;
  LastingRegisters& lasting_;
  std::vector<Scope> scopes_{1};
  size_t scope_ = 0;
  std::vector<Statement> statements_;
};

// A name or a number, as opposed to punctuation.
bool is_word(std::string_view token);

}  // namespace cupola::host::ptx
