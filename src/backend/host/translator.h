#pragma once

#include <map>
#include <set>

#include "backend/host/declarations.h"
#include "base/immovable.h"

namespace cupola::host {

// One walk over preprocessed CUDA. It rewrites what means the same in device code and in host code, and
// leaves the rest to a subclass.
class Translator : Immovable {
 public:
  explicit Translator(std::string_view text) : tokens_(text) {}
  virtual ~Translator() = default;

  std::string run();

 protected:
  // Each is called with the token of its keyword, which is already erased.
  virtual void kernel(size_t marker, const FunctionHead& head) = 0;
  virtual void device_variables(size_t marker, const std::vector<Declarator>& variables) = 0;
  virtual void static_shared_variables(size_t /*marker*/, const std::vector<Declarator>& /*variables*/) {}
  virtual void launch(const Launch& launch, const std::string& configuration) = 0;
  // What takes the place of the `asm` statement whose parenthesis is at `opening`.
  virtual std::string inline_ptx(size_t opening) = 0;
  // Any token that is none of CUDA's.
  virtual void other(size_t /*token*/) {}
  // Whether `asm` outside a __device__ function is for the CPU, and may run.
  virtual bool keeps_host_assembly() const = 0;

  Tokens& tokens() { return tokens_; }
  size_t statement() const { return statement_; }
  bool at_global_scope() const { return scopes_.size() == 1; }

  // Where `word` is in this statement, before `end` and outside brackets.
  std::optional<size_t> find(std::string_view word, size_t end) const {
    return tokens_.find(word, statement_, end);
  }
  // Whether this statement declares a template, and no specialization.
  bool is_template(size_t marker) const;
  // Puts a specifier before a keyword of CUDA's, which may stand where C++ allows none.
  void add_specifier(size_t marker, const std::string& specifier);

  struct Arguments {
    std::string types;   // "decltype(a), decltype(rest)..."
    std::string values;  // ", a, rest..."
  };
  // For use in the function's body. Parameters that have no name get one.
  Arguments own_arguments(const FunctionHead& head);

 private:
  struct Scope {
    bool is_namespace = true;
    size_t id = 0;  // the same each time that a namespace is opened
  };
  using ScopedName = std::pair<size_t, std::string_view>;

  void visit(size_t i);
  void punctuate(size_t i);
  Scope scope_opened_at(size_t brace);
  size_t namespace_id(const ScopedName& name);
  bool at_namespace_scope() const { return scopes_.back().is_namespace; }

  void global_function(size_t marker);
  void device_entity(size_t marker);
  void chevrons(size_t first);
  void shared_variable(size_t marker);
  void bind_to_dynamic_shared(const Declarator& variable);
  void no_inlining(size_t marker);
  void assembly(size_t keyword);
  bool names_ptx_register(size_t opening) const;

  Tokens tokens_;
  std::vector<Scope> scopes_{1};
  size_t statement_ = 0;  // its first token
  size_t variables_statement_ = SIZE_MAX;
  size_t device_function_end_ = 0;
  size_t last_scope_id_ = 0;
  std::map<ScopedName, size_t> namespace_ids_;
  std::set<ScopedName> dynamic_shared_names_;
  size_t serial_ = 0;
};

inline bool is_asm(std::string_view token) {
  return token == "asm" || token == "__asm__" || token == "__asm";
}

}  // namespace cupola::host
