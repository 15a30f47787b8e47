#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cupola::host {

// Preprocessed C++ as tokens that can be edited in place. Punctuation is one token for each character, and
// line markers and pragmas are kept as the space between tokens. No edit moves a token to another line.
//
// Reading and editing draw on an allowance in step with the text's size, and fail once it is spent. So no
// source makes its reader's time or memory quadratic, however that reader looks ahead.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  size_t size() const { return tokens_.size(); }
  // Empty past either end, so that looking around needs no check.
  std::string_view operator[](size_t index) const {
    spend(1);
    return index < size() ? tokens_[index] : std::string_view();
  }
  bool is_word(size_t index) const;
  bool is_opening(size_t index) const;

  // The bracket that closes the one at `opening`; size() if there is none.
  size_t closing(size_t opening) const { return partners_[opening]; }
  // The reverse.
  size_t opening(size_t closing) const { return partners_[closing]; }
  // The next token, or the one after the whole bracket that opens at `index`.
  size_t after(size_t index) const;

  // The first `token` in [first, end) that is outside brackets.
  std::optional<size_t> find(std::string_view token, size_t first, size_t end) const;

  // The original text of [first, end), on one line.
  std::string text(size_t first, size_t end) const;

  void replace(size_t index, std::string text);
  void erase(size_t first, size_t end);
  void insert_before(size_t index, const std::string& text);
  void insert_after(size_t index, const std::string& text);

  std::string edited_text() const;

 private:
  struct Edit {
    std::string before;
    std::string text;
    std::string after;
  };
  Edit& edit(size_t index, size_t new_bytes);

  void spend(size_t steps) const {
    if (steps > allowance_) refuse_effort();
    allowance_ -= steps;
  }
  [[noreturn]] static void refuse_effort();

  std::string_view text_;
  mutable size_t allowance_;
  std::vector<std::string_view> tokens_;
  std::vector<size_t> partners_;
  std::map<size_t, Edit> edits_;
};

}  // namespace cupola::host
