#include "params/type_text.h"

#include <algorithm>

#include "base/error.h"
#include "types/device_code.h"

namespace cupola {
namespace {

// A type, taken apart.
struct Parts {
  std::string_view base;
  bool is_const = false;
  bool is_volatile = false;
  size_t pointers = 0;
  bool points_to_const = false;
  std::string_view suffix;  // all that follows the base and its qualifiers
};

bool take_first_word(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word) || (text.size() > word.size() && is_word_character(text[word.size()])))
    return false;
  text = trim(text.substr(word.size()));
  return true;
}

bool take_last_word(std::string_view& text, std::string_view word) {
  if (!text.ends_with(word)) return false;
  const std::string_view rest = text.substr(0, text.size() - word.size());
  if (!rest.empty() && is_word_character(rest.back())) return false;
  text = trim(rest);
  return true;
}

// Takes the qualifiers off the end of `text`, and notes them in `parts`.
void take_qualifiers(std::string_view& text, Parts& parts) {
  parts.is_const = parts.is_volatile = false;
  while (true) {
    if (take_last_word(text, "const")) {
      parts.is_const = true;
    } else if (take_last_word(text, "volatile")) {
      parts.is_volatile = true;
    } else if (!take_last_word(text, "restrict") && !take_last_word(text, "__restrict__")) {
      return;
    }
  }
}

Parts take_apart(std::string_view text) {
  Parts parts;
  std::string_view rest = text = trim(text);
  take_qualifiers(rest, parts);
  const auto step_into = [&](size_t end) {
    parts.suffix = text.substr(end);
    rest = trim(rest.substr(0, end));
    take_qualifiers(rest, parts);
    if (++parts.pointers == 1) parts.points_to_const = parts.is_const;
  };

  // A pointer to an array is written "float (*) [4]", and one to a function "void (*)(int)".
  const size_t inner =
      rest.ends_with(']') || rest.ends_with(')') ? rest.rfind(" (*)") : std::string_view::npos;
  if (inner != std::string_view::npos) {
    const bool is_function = rest.ends_with(')');
    step_into(inner);
    if (is_function) ++parts.pointers;
  }
  while (rest.ends_with('*') || rest.ends_with('&')) step_into(rest.size() - 1);

  parts.is_const |= take_first_word(rest, "const");
  parts.is_volatile |= take_first_word(rest, "volatile");
  parts.is_const |= take_first_word(rest, "const");
  if (parts.pointers == 1) parts.points_to_const = parts.is_const;
  parts.base = rest;
  return parts;
}

// An element type, or a CUDA vector of one.
struct Base {
  Type type;
  size_t lanes = 1;
  size_t alignment = type.alignment();
  bool is_vector = false;
};

std::optional<Base> find_vector(std::string_view name) {
  struct Family {
    std::string_view prefix;
    std::string_view suffix;
    cupola_type type;
  };
  static constexpr auto kFamilies = std::to_array<Family>({
      {"char", "", CUPOLA_I8},
      {"uchar", "", CUPOLA_U8},
      {"short", "", CUPOLA_I16},
      {"ushort", "", CUPOLA_U16},
      {"int", "", CUPOLA_I32},
      {"uint", "", CUPOLA_U32},
      {"long", "", CUPOLA_I64},
      {"ulong", "", CUPOLA_U64},
      {"longlong", "", CUPOLA_I64},
      {"ulonglong", "", CUPOLA_U64},
      {"float", "", CUPOLA_F32},
      {"double", "", CUPOLA_F64},
      {"__half", "", CUPOLA_F16},
      {"__nv_bfloat16", "", CUPOLA_BF16},
      {"__nv_fp8x", "_e4m3", CUPOLA_E4M3},
      {"__nv_fp8x", "_e5m2", CUPOLA_E5M2},
      {"__nv_fp8x", "_e8m0", CUPOLA_UE8M0},
      {"__nv_fp6x", "_e2m3", CUPOLA_E2M3},
      {"__nv_fp6x", "_e3m2", CUPOLA_E3M2},
  });
  if (name == "dim3") name = "uint3";
  const size_t most_alignment = name.ends_with("4_32a") ? 32 : 16;
  if (name.ends_with("4_32a") || name.ends_with("4_16a")) name.remove_suffix(4);

  for (const auto& [prefix, suffix, id] : kFamilies) {
    if (name.size() != prefix.size() + 1 + suffix.size() || !name.starts_with(prefix) ||
        !name.ends_with(suffix)) {
      continue;
    }
    const char digit = name[prefix.size()];
    if (digit < '1' || digit > '4') continue;
    const Type type(id);
    const auto lanes = static_cast<size_t>(digit - '0');
    return Base{type, lanes, lanes == 3 ? type.size() : std::min(lanes * type.size(), most_alignment), true};
  }
  return std::nullopt;
}

std::optional<Base> find_base(std::string_view name, std::optional<Type> as_element) {
  return as_element ? Base{*as_element} : find_vector(name);
}

Param make_param(const Parts& parts, const std::optional<Base>& base) {
  Param param;
  const bool show_qualifiers = parts.pointers > 0;
  param.text = concat(show_qualifiers && parts.is_const ? "const " : "",
                      show_qualifiers && parts.is_volatile ? "volatile " : "", parts.base, parts.suffix);
  const bool is_char = parts.base == "char";

  if (parts.pointers > 0) {
    param.kind = CUPOLA_PARAM_POINTER;
    param.size = param.alignment = sizeof(uint64_t);
    param.points_to_const = parts.points_to_const;
    if (parts.pointers > 1) {
      param.pointee_size = param.pointee_alignment = sizeof(uint64_t);
    } else if (base) {
      param.type = is_char || base->type.is_opaque() ? CUPOLA_TYPE_NONE : base->type.id();
      param.pointee_size = base->lanes * base->type.size();
      param.pointee_alignment = base->alignment;
    }
  } else if (base) {
    const bool is_struct = base->is_vector || base->type.is_opaque() || base->type.is_complex();
    param.kind = is_struct ? CUPOLA_PARAM_STRUCT : CUPOLA_PARAM_SCALAR;
    param.type = is_struct ? CUPOLA_TYPE_NONE : base->type.id();
    param.plain_char = is_char;
    param.size = base->lanes * base->type.size();
    param.alignment = base->alignment;
    if (base->is_vector) param.members.push_back({.count = base->lanes, .type = base->type.id()});
    if (base->type.is_complex()) param.members.push_back({.count = 2, .type = base->type.part().id()});
  }
  return param;
}

}  // namespace

Param param_from_demangled(std::string_view text) {
  const Parts parts = take_apart(text);
  return make_param(parts, find_base(parts.base, type_from_device_name(parts.base)));
}

bool is_fully_described(std::string_view demangled_text) {
  const Parts parts = take_apart(demangled_text);
  return parts.base == "void" || find_base(parts.base, type_from_device_name(parts.base));
}

Param param_from_declaration(std::string_view text) {
  const Parts parts = take_apart(text);
  auto base = find_base(parts.base, Type::find(parts.base));
  if (!base && (parts.base != "void" || parts.pointers == 0)) base = Base{Type::parse(parts.base)};
  return make_param(parts, base);
}

}  // namespace cupola
