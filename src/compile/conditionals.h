// The #if directives of a source that depend on __CUDA_ARCH__, and the edits that make one take another
// branch.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cupola {

class ArchConditionals {
 public:
  using Macros = std::set<std::string, std::less<>>;

  // Lines count from 1.
  struct Branch {
    size_t line;            // of its directive
    size_t last_line;       // of that directive, which may be continued
    size_t end;             // the line of the next branch's directive, or of #endif
    std::string condition;  // empty for #else
    Macros defines;
    bool is_left = false;
  };
  struct Conditional {
    std::vector<Branch> branches;
  };

  // `text` is edited in place, and must outlive this.
  ArchConditionals(std::string name, std::string& text);

  const std::string& name() const { return name_; }

  // Adds the macros whose definitions depend on those that are in `macros`.
  void add_dependent_macros(Macros& macros) const;

  // Each makes a conditional that depends on `macros` leave a branch, if it has another way to go, and
  // returns the line of that branch's directive, or else 0.
  size_t leave_branch_around(size_t line, const Macros& macros);
  size_t leave_branch_that_defines(std::string_view macro, const Macros& macros);

  bool has_left(size_t line) const;
  std::vector<std::string_view> words_on(size_t line) const;

 private:
  void read_directive(size_t line, size_t last_line, std::vector<Conditional>& open);
  std::string_view lines(size_t first, size_t end) const;
  bool can_be_left_out(const Branch& branch) const;
  size_t leave(Conditional& conditional, size_t index);
  void rewrite(const Branch& branch, std::string_view directive);

  std::string name_;
  std::string& text_;
  std::string code_;  // with no comments, and never edited
  std::vector<size_t> line_starts_;
  std::vector<Conditional> conditionals_;  // an inner one before the one around it
  std::vector<std::string_view> definitions_;
};

}  // namespace cupola
