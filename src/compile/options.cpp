#include "compile/options.h"

#include <algorithm>

#include "base/borrowed.h"
#include "compile/flags.h"
#include "compile/source_text.h"
#include "types/device_code.h"
#include "types/uses.h"

namespace cupola {
namespace {

constexpr size_t kMaxListLength = size_t{1} << 16;
constexpr size_t kMaxNameLength = 4096;
constexpr std::string_view kOptionsHeaderName = "cupola/compile-options";

template <class T>
std::span<T> require_list(T* first, size_t count, std::string_view what) {
  if (count > kMaxListLength)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, count, ' ', what, " are past the limit of ", kMaxListLength);
  return require_array(first, count, what);
}

// Entries may all point to one text, so the caller's memory is no bound on their total.
void add_to_total(size_t& total, std::string_view text, size_t limit, std::string_view what) {
  total += text.size();
  if (total > limit)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, what, " are past the limit of ", limit, " bytes in all");
}

std::vector<std::string_view> require_texts(const char* const* first, size_t count, std::string_view what) {
  std::vector<std::string_view> texts;
  size_t total = 0;
  for (const char* text : require_list(first, count, what)) {
    texts.push_back(require_text(text, concat(what, '[', texts.size(), ']')));
    add_to_total(total, texts.back(), kMaxSourceBytes, what);
  }
  return texts;
}

void check_length(std::string_view name) {
  if (name.size() > kMaxNameLength) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, quote(name), " is longer than the limit of ", kMaxNameLength, " bytes");
  }
}

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

void check_source_name(std::string_view name) {
  check_length(name);
  const std::string file = file_name_of(name);
  if (file.empty() || file == "." || file == ".." || file.size() > 255 ||
      std::ranges::any_of(name, is_control)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, quote(name), " is not a name that a source file can have");
  }
}

void check_header_name(std::string_view name) {
  check_length(name);
  const std::vector<std::string_view> parts = split(name, '/');
  const auto leaves_folder = [](std::string_view part) { return part == "." || part == ".."; };
  if (parts.empty() || join(parts, "/") != name || std::ranges::any_of(parts, leaves_folder) ||
      std::ranges::any_of(name, is_control) || parts[0] == "cupola") {
    fail(CUPOLA_ERROR_INVALID_VALUE,
         "a header's name must be a relative path with no \".\" or \"..\", outside ", "cupola/; ",
         quote(name), " is not");
  }
}

// It is placed in generated source, so it must stay one expression there.
void check_instantiation(std::string_view name) {
  constexpr std::string_view kPunctuation = "<>()[],:*&+-.=!?|^%~' ";
  // Digraphs and trigraphs spell braces, # and the backslash with those.
  constexpr std::array kOtherSpellings = {"<%", "%>", "%:", "??"};
  check_length(name);
  ptrdiff_t depth = 0;
  bool valid = !trim(name).empty() && std::ranges::count(name, '\'') % 2 == 0;
  for (const char* spelling : kOtherSpellings) valid &= name.find(spelling) == std::string_view::npos;
  for (const char c : name) {
    depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
    valid &= depth >= 0 && (is_word_character(c) || kPunctuation.find(c) != std::string_view::npos);
  }
  if (!valid || depth != 0) {
    fail(CUPOLA_ERROR_INVALID_VALUE, quote(name),
         " is not the name of a kernel's instantiation, such as scale<float>");
  }
}

TypeBindings bind_types(const cupola_compile_options& options, const cupola_device_info& device) {
  TypeBindings types;
  for (const cupola_type_binding& binding : require_list(options.types, options.type_count, "types")) {
    const std::string_view name = require_text(binding.name, "a type variable's name");
    check_length(name);
    if (!is_identifier(name))
      fail(CUPOLA_ERROR_INVALID_VALUE, quote(name), " is not a name that a type can have");
    if (binding.type == CUPOLA_TYPE_NONE)
      fail(CUPOLA_ERROR_INVALID_VALUE, "the type variable ", name, " is unbound");
    const Type type(binding.type);
    const cupola_type_uses possible = uses_on(device, type).all;
    if (const cupola_type_uses missing = binding.uses & ~possible; missing != 0) {
      fail(CUPOLA_ERROR_UNSUPPORTED, name, " is bound to ", type.name(), ", which ", device.id,
           " cannot use for ", describe_uses(missing), "; it can for ", describe_uses(possible));
    }
    if (!types.emplace(name, type).second)
      fail(CUPOLA_ERROR_INVALID_VALUE, "the type variable ", name, " is bound twice");
  }
  return types;
}

// The macros come last, so that they cannot reach into Cupola's own headers.
std::string options_header(const TypeBindings& types, const ParsedFlags& flags) {
  std::string text;
  if (std::ranges::any_of(types, [](const auto& binding) {
        return needs_types_header(binding.second) || binding.second.id() == CUPOLA_I64;
      })) {
    text += concat("#include <", kTypesHeaderName, ">\n");
  }
  for (const auto& [name, type] : types) text += concat("using ", name, " = ", device_name(type), ";\n");
  return text + flags.macros;
}

void add_headers(const cupola_compile_options& options, backend::CompileRequest& request) {
  size_t total = 0;
  for (const cupola_header& header : require_list(options.headers, options.header_count, "headers")) {
    const std::string_view name = require_text(header.name, "a header's name");
    check_header_name(name);
    const std::string_view text = require_text(header.text, "a header's text");
    add_to_total(total, text, kMaxHeaderBytes, "headers");
    request.headers.push_back({std::string(name), decode_source(text, name)});
  }
  std::ranges::sort(request.headers, {}, &backend::SourceFile::name);
  const auto twin = std::ranges::adjacent_find(request.headers, {}, &backend::SourceFile::name);
  if (twin != request.headers.end())
    fail(CUPOLA_ERROR_INVALID_VALUE, "two headers are named ", quote(twin->name));
}

backend::SourceFile to_source(std::string_view name, std::string_view text) {
  check_source_name(name);
  // A compiler would take some names for options.
  const bool is_plain = is_word_character(name[0]) || name[0] == '/' || name[0] == '.';
  return {concat(is_plain ? "" : "./", name), decode_source(text, name)};
}

std::vector<LinkedSource> read_links(const cupola_compile_options& options) {
  std::vector<LinkedSource> links;
  size_t total = 0;
  for (const cupola_source& link : require_list(options.links, options.link_count, "links")) {
    const std::string name(require_text(link.name, "a linked source's name"));
    if (link.text != nullptr) {
      links.push_back({to_source(name, require_text(link.text, "a linked source"))});
    } else {
      links.push_back(
          {to_source(name, read_file(name, kMaxSourceBytes)), real_path(absolute_path(folder_of(name)))});
    }
    add_to_total(total, links.back().source.text, kMaxHeaderBytes, "linked sources");
  }
  return links;
}

CompileJob make_job(std::string_view source, std::string_view default_name,
                    std::vector<std::string> include_paths, const cupola_compile_options& options,
                    const cupola_device_info& device) {
  CompileJob job{.types = bind_types(options, device)};
  backend::CompileRequest& request = job.request;
  request.source = to_source(options.name != nullptr ? options.name : default_name, source);
  job.links = read_links(options);

  ParsedFlags flags =
      parse_flags(require_texts(options.flags, options.flag_count, "flags"), !job.links.empty());
  request.standard = flags.standard;
  request.flags = std::move(flags.others);

  for (const std::string_view path :
       require_texts(options.include_paths, options.include_path_count, "include_paths")) {
    include_paths.emplace_back(path);
  }
  include_paths.insert(include_paths.end(), flags.include_paths.begin(), flags.include_paths.end());
  for (const std::string& path : include_paths) {
    check_length(path);
    if (path.empty()) fail(CUPOLA_ERROR_INVALID_VALUE, "an include path is empty");
    request.include_paths.push_back(real_path(absolute_path(path)));
  }

  for (const std::string_view text :
       require_texts(options.instantiations, options.instantiation_count, "instantiations")) {
    add_instantiation(job, text);
  }

  add_headers(options, request);
  request.headers.push_back({std::string(kOptionsHeaderName), options_header(job.types, flags)});
  request.pre_includes.emplace_back(kOptionsHeaderName);
  for (const std::string& header : flags.pre_includes) {
    check_length(header);
    request.pre_includes.push_back(is_file(header) ? absolute_path(header) : header);
  }
  return job;
}

}  // namespace

void add_instantiation(CompileJob& job, std::string_view name) {
  check_instantiation(name);
  job.request.instantiations.emplace_back(trim(name));
}

void add_macro(CompileJob& job, std::string_view name, std::string_view value) {
  const std::string flag = concat("-D", name, '=', value);
  const auto header = std::ranges::find(job.request.headers, kOptionsHeaderName, &backend::SourceFile::name);
  header->text += parse_flags(std::array<std::string_view, 1>{flag}).macros;
}

CompileJob job_from_source(std::string_view source, const cupola_compile_options& options,
                           const cupola_device_info& device) {
  return make_job(source, "kernel.cu", {}, options, device);
}

CompileJob job_from_file(const std::string& path, const cupola_compile_options& options,
                         const cupola_device_info& device) {
  return make_job(read_file(path, kMaxSourceBytes), path, {folder_of(path)}, options, device);
}

}  // namespace cupola
