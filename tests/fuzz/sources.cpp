// Source text on its way to a compiler: decoding, the scan for includes, options, and the host's translation.
#include <algorithm>

#include "backend/host/flags.h"
#include "backend/host/tokens.h"
#include "backend/host/translate.h"
#include "compile/flags.h"
#include "compile/include_scan.h"
#include "compile/options.h"
#include "compile/source_text.h"
#include "property.h"

namespace cupola::fuzz {
namespace {

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

void check_decoding(std::string_view bytes) {
  const auto text = attempt([&] { return decode_source(bytes, "k.cu"); });
  if (!text) return;
  require(text->ends_with('\n') && !has_any(*text, {"\r\0", 2}), "decoded text is plain lines");
  if (std::ranges::any_of(*text, [](char c) { return (c & 0x80) != 0; })) return;

  std::string saved_on_windows = "\xff\xfe";
  for (const char c : replace_all(*text, "\n", "\r\n")) saved_on_windows.append({c, '\0'});
  require(needs_decoding(saved_on_windows) && decode_source(saved_on_windows, "k.cu") == *text,
          "text comes back from UTF-16");
}

// The cache relies on the scan to name each header, or else to say that it cannot.
bool is_noticed(const std::string& text) {
  const IncludeScan scan = scan_includes(text);
  return scan.has_computed_name ||
         std::ranges::any_of(scan.names, [](const auto& name) { return name.text == "planted.h"; });
}

void check_includes(std::string_view text) {
  for (const IncludeScan::Name& name : scan_includes(text).names) {
    require(!name.text.empty() && !has_any(name.text, "\n"), "a header's name is a part of one line");
  }
  require(is_noticed(concat(text, "\n\n#include <planted.h>\n")), "an include is noticed after any text");
  const std::string comment = concat("/* ", replace_all(text, "/", "|"), " */");
  require(is_noticed(concat('#', comment, "include <planted.h>\n")) &&
              is_noticed(concat("#include", comment, "\"planted.h\"\n")),
          "an include is noticed with any comment in it");
}

void check_flags(std::span<const std::string_view> words) {
  const auto flags = attempt([&] { return parse_flags(words); });
  if (!flags) return;
  for (const std::string_view line : split(flags->macros, '\n')) {
    require((line.starts_with("#define ") || line.starts_with("#undef ")) && !trim(line).ends_with('\\'),
            "a macro stays on its own line");
  }
  for (const std::string& flag : flags->others) {
    require(flag.starts_with("--"), "a flag is passed on in its long form");
    const std::array<std::string_view, 2> alone = {flag, "-w"};
    const auto again = attempt([&] { return parse_flags(alone); });
    require(again && again->include_paths.empty() && again->pre_includes.empty(),
            "no flag is passed on that is Cupola's to refuse or to apply");
  }
  attempt([&] { return host::translate_flags(flags->others); });
}

void check_names(const std::string& name) {
  const cupola_device_info device{};
  const cupola_header header{name.c_str(), ""};
  if (attempt([&] { return job_from_source("", {.headers = &header, .header_count = 1}, device); })) {
    require(concat('/', header.name, '/').find("/../") == std::string::npos && header.name[0] != '/',
            "a header stays in its folder");
  }
  const char* instantiation = name.c_str();
  const cupola_compile_options options{.instantiations = &instantiation, .instantiation_count = 1};
  if (attempt([&] { return job_from_source("", options, device); })) {
    require(!has_any(instantiation, "\n\"#;{}\\/"), "an instantiation holds no statement or directive");
  }
}

void check_tokens(std::string_view text) {
  const host::Tokens tokens(text);
  require(tokens.edited_text() == text, "text with no edits is unchanged");
  const char* end = text.data();
  for (size_t i = 0; i < tokens.size(); ++i) {
    require(!tokens[i].empty() && lies_within(tokens[i], text) && tokens[i].data() >= end,
            "tokens follow one another in the text");
    end = tokens[i].data() + tokens[i].size();
    require(tokens.after(i) > i && tokens.after(i) <= tokens.size(), "each step goes forward");
  }
}

void check_translation(std::string_view text, bool as_host_code) {
  const auto translated = attempt([&] {
    return as_host_code ? host::translate_host_code(text) : host::translate_device_code(text).text;
  });
  if (!translated) return;
  check_tokens(text);
  require(std::ranges::count(*translated, '\n') == std::ranges::count(text, '\n'),
          "each line stays where it was");
  const auto mentions = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  if (std::ranges::none_of(std::array{"__", "asm", "<", "unroll", "main"}, mentions)) {
    require(*translated == text, "plain C++ is left alone");
  }
}

}  // namespace

void check(std::string_view input) {
  check_decoding(input);
  check_includes(input);
  check_translation(input, false);
  check_translation(input, true);
  const std::vector<std::string_view> lines = split(input, '\n');
  check_flags(lines);
  if (lines.size() == 1) check_names(std::string(lines[0]));
}

}  // namespace cupola::fuzz
