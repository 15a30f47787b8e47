#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cupola {

inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, char part) { text += part; }
void append(std::string& text, double part);
void append(std::string& text, std::integral auto part) { text += std::to_string(part); }

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    append(text, item);
    before = separator;
  }
  return text;
}

// In double quotes, with control characters escaped, and cut short if it is too long for a message.
std::string quote(std::string_view text);

// "0xff".
std::string to_hex(uint64_t value);

// "1 byte", "2 bytes".
std::string count_of(size_t count, std::string_view noun);

std::string_view trim(std::string_view text);
std::string without_spaces(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Leaves out empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

// These ignore the locale, which belongs to the program that loaded Cupola.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
bool is_identifier(std::string_view text);

// Cuts `text` to fit, and always ends it with a zero.
template <size_t Size>
void copy_text(char (&destination)[Size], std::string_view text) {
  destination[text.copy(destination, Size - 1)] = '\0';
}

// Nothing unless all of `text` is such a number.
template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace cupola
