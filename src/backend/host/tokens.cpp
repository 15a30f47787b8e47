#include "backend/host/tokens.h"

#include <algorithm>

#include "base/error.h"

namespace cupola::host {
namespace {

// Ordinary source takes a few steps for each byte.
constexpr size_t kStepsPerByte = 64;
constexpr size_t kFreeSteps = size_t{1} << 24;

bool is_word_part(char c) { return is_word_character(c) || c == '$' || c == '\\' || (c & 0x80) != 0; }

size_t length_through(std::string_view rest, std::string_view ending, size_t from) {
  const size_t at = rest.find(ending, from);
  return at == std::string_view::npos ? rest.size() : at + ending.size();
}

size_t quoted_length(std::string_view rest) {
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == rest[0]) return i + 1;
    if (rest[i] == '\n') return i;
    if (rest[i] == '\\') ++i;
  }
  return rest.size();
}

size_t token_length(std::string_view rest) {
  if (rest[0] == '"' || rest[0] == '\'') return quoted_length(rest);
  const bool is_number = is_digit(rest[0]);
  size_t length = 0;
  while (length < rest.size() &&
         (is_word_part(rest[length]) || (is_number && (rest[length] == '.' || rest[length] == '\'')))) {
    ++length;
  }

  const std::string_view word = rest.substr(0, length);
  const bool is_raw_prefix = word == "R" || word == "u8R" || word == "uR" || word == "UR" || word == "LR";
  if (is_raw_prefix && rest.substr(length).starts_with('"')) {
    const size_t body = length_through(rest, "(", length);
    const std::string_view delimiter = rest.substr(length + 1, body - length - 2);
    return length_through(rest, concat(')', delimiter, '"'), body);
  }
  return std::max<size_t>(length, 1);
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text), allowance_(kFreeSteps + kStepsPerByte * text.size()) {
  bool at_line_start = true;
  for (std::string_view rest = text; !rest.empty();) {
    size_t length = 1;
    if (is_space(rest[0])) {
      at_line_start |= rest[0] == '\n';
    } else if (rest[0] == '#' && at_line_start) {
      length = length_through(rest, "\n", 0);
    } else {
      length = token_length(rest);
      tokens_.push_back(rest.substr(0, length));
      at_line_start = false;
    }
    rest.remove_prefix(length);
  }

  partners_.assign(size(), size());
  std::vector<size_t> open;
  for (size_t i = 0; i < size(); ++i) {
    if (is_opening(i)) {
      open.push_back(i);
    } else if ((tokens_[i] == ")" || tokens_[i] == "]" || tokens_[i] == "}") && !open.empty()) {
      partners_[open.back()] = i;
      partners_[i] = open.back();
      open.pop_back();
    }
  }
}

void Tokens::refuse_effort() {
  fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "the source nests or repeats CUDA's keywords past the limit of the host ",
       "back end, which reads it in at most ", kStepsPerByte, " steps for each byte");
}

bool Tokens::is_word(size_t index) const {
  const std::string_view token = (*this)[index];
  return !token.empty() && is_word_part(token[0]) && !is_digit(token[0]) && !token.ends_with('"');
}

bool Tokens::is_opening(size_t index) const {
  const std::string_view token = (*this)[index];
  return token == "(" || token == "[" || token == "{";
}

size_t Tokens::after(size_t index) const {
  return std::min((is_opening(index) ? closing(index) : index) + 1, size());
}

std::optional<size_t> Tokens::find(std::string_view token, size_t first, size_t end) const {
  for (size_t i = first; i < std::min(end, size()); i = after(i)) {
    if (tokens_[i] == token) return i;
  }
  return std::nullopt;
}

std::string Tokens::text(size_t first, size_t end) const {
  std::string joined;
  for (size_t i = first; i < std::min(end, size()); ++i) {
    if (i > first && tokens_[i - 1].data() + tokens_[i - 1].size() != tokens_[i].data()) joined += ' ';
    spend(tokens_[i].size());
    joined += tokens_[i];
  }
  std::ranges::replace(joined, '\n', ' ');  // in a raw string
  return joined;
}

Tokens::Edit& Tokens::edit(size_t index, size_t new_bytes) {
  constexpr size_t kStepsPerEdit = 16;
  spend(kStepsPerEdit + new_bytes);
  return edits_.try_emplace(index, Edit{.text = std::string((*this)[index])}).first->second;
}

void Tokens::replace(size_t index, std::string text) {
  Edit& change = edit(index, text.size());
  change.text = std::move(text);
}

void Tokens::erase(size_t first, size_t end) {
  // Blanks keep the lines and columns in the compiler's messages right.
  for (size_t i = first; i < std::min(end, size()); ++i) {
    std::string blank(tokens_[i]);
    std::ranges::replace_if(blank, [](char c) { return c != '\n'; }, ' ');
    replace(i, std::move(blank));
  }
}

void Tokens::insert_before(size_t index, const std::string& text) { edit(index, text.size()).before += text; }
void Tokens::insert_after(size_t index, const std::string& text) { edit(index, text.size()).after += text; }

std::string Tokens::edited_text() const {
  std::string result;
  size_t copied = 0;
  for (const auto& [index, change] : edits_) {
    if (index >= size()) break;
    const auto start = static_cast<size_t>(tokens_[index].data() - text_.data());
    result.append(text_.substr(copied, start - copied))
        .append(change.before)
        .append(change.text)
        .append(change.after);
    copied = start + tokens_[index].size();
  }
  return result.append(text_.substr(copied));
}

}  // namespace cupola::host
