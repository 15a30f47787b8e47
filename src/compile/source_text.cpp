#include "compile/source_text.h"

#include <iconv.h>

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace cupola {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// iconv's name for the encoding that a byte-order mark announces, or null. iconv reads the order from the
// mark.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ? "UTF-16" : nullptr;
}

std::string to_utf8(std::string_view bytes, const char* encoding, std::string_view name) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    fail(CUPOLA_ERROR_UNSUPPORTED, name, " is in ", encoding,
         ", which this system cannot read; save it as UTF-8");
  }
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, &iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* input = const_cast<char*>(bytes.data());
  char* output = text.data();
  size_t input_left = bytes.size();
  size_t output_left = text.size();
  if (iconv(converter.get(), &input, &input_left, &output, &output_left) == SIZE_MAX) {
    fail(CUPOLA_ERROR_INVALID_VALUE, name, " starts as ", encoding, ", but is not valid at byte ",
         bytes.size() - input_left, "; save it as UTF-8");
  }
  text.resize(text.size() - output_left);
  return text;
}

}  // namespace

bool needs_decoding(std::string_view bytes) {
  const bool ends_lines_with_cr =
      bytes.find('\r') != std::string_view::npos && bytes.find('\n') == std::string_view::npos;
  return bytes.starts_with(kByteOrderMark) || wide_encoding(bytes) != nullptr || ends_lines_with_cr;
}

std::string decode_source(std::string_view bytes, std::string_view name) {
  if (bytes.size() > kMaxSourceBytes) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, name, " is larger than the limit of ", kMaxSourceBytes, " bytes");
  }
  std::string converted;
  if (const char* encoding = wide_encoding(bytes)) bytes = converted = to_utf8(bytes, encoding, name);
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  const auto line_of = [&](size_t at) { return 1 + std::ranges::count(bytes.substr(0, at), '\n'); };
  if (const size_t zero = bytes.find('\0'); zero != std::string_view::npos) {
    fail(CUPOLA_ERROR_INVALID_VALUE, name, " is not text: it has a zero byte on line ", line_of(zero),
         ". It may be padded, or UTF-16 with no byte-order mark; save it as UTF-8");
  }
  if (bytes.ends_with('\x1a')) {
    fail(CUPOLA_ERROR_INVALID_VALUE, name, " ends with DOS's end-of-file character, Ctrl-Z, on line ",
         line_of(bytes.size()), "; remove it");
  }
  std::string text = replace_all(bytes, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

std::string without_comments_and_strings(std::string_view text) {
  std::string code(text);
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = 0;
    if (rest.starts_with("//")) {
      length = rest.find('\n');
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest[0] == '"') {
      for (length = 1; length < rest.size() && rest[length] != '"' && rest[length] != '\n';)
        length += rest[length] == '\\' ? 2 : 1;
      ++length;
    }
    for (const char c : rest.substr(0, length)) code[at++] = c == '\n' ? c : ' ';
    if (length == 0) at += rest.starts_with("'\"'") ? 3 : 1;
  }
  return code;
}

}  // namespace cupola
