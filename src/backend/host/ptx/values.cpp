#include "backend/host/ptx/values.h"

#include <algorithm>

#include "backend/host/ptx/instructions.h"
#include "backend/host/ptx/matching.h"
#include "base/text.h"

namespace cupola::host::ptx {
namespace {

std::string register_type(size_t bits) { return bits == 1 ? "bool" : concat("::cupola_host::ptx::u", bits); }

std::string from_bits(std::string_view type, std::string_view bits) {
  return concat("::cupola_host::ptx::from_bits<::cupola_host::ptx::", type, ">(", bits, ')');
}

std::string to_bits(std::string_view value) { return concat("::cupola_host::ptx::to_bits(", value, ')'); }

// The letter after the zero of "0x1f", in lower case.
char prefix_of(std::string_view word) {
  return word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | 0x20) : '\0';
}

std::optional<uint64_t> integer_literal(std::string_view word) {
  if (word.ends_with('U')) word.remove_suffix(1);
  if (prefix_of(word) == 'x') return parse_whole<uint64_t>(word.substr(2), 16);
  if (prefix_of(word) == 'b') return parse_whole<uint64_t>(word.substr(2), 2);
  return parse_whole<uint64_t>(word, word.starts_with('0') ? 8 : 10);
}

// "0f3F800000" and "0d3FF0000000000000" give the bits of a float and of a double.
std::optional<std::string> real_literal(std::string_view word) {
  if (prefix_of(word) == 'f' || prefix_of(word) == 'd') {
    const auto bits = parse_whole<uint64_t>(word.substr(2), 16);
    if (bits) return from_bits(prefix_of(word) == 'f' ? "f32" : "f64", concat(*bits, "ULL"));
  } else if (word.find_first_of(".eE") != std::string_view::npos && (is_digit(word[0]) || word[0] == '.') &&
             parse_whole<double>(word)) {
    return std::string(word);
  }
  return std::nullopt;
}

[[noreturn]] void refuse_name(std::string_view word) {
  throw Unsupported(concat("PTX that uses ", word, ", which no asm statement before it declares,"));
}

}  // namespace

Values::Values(const Program& program, std::span<const Binding> bindings, std::string prefix)
    : program_(program), bindings_(bindings), prefix_(std::move(prefix)) {
  for (size_t i = 0; i < bindings.size(); ++i) bind(bindings[i], concat(prefix_, i));
}

void Values::bind(const Binding& binding, const std::string& name) {
  const auto& [constraint, expression] = binding;
  const size_t start = std::min(constraint.find_first_not_of("=+&"), constraint.size());
  const std::string_view letter = std::string_view(constraint).substr(start);
  const bool is_output = start != 0;
  if (constraint == "n") {
    prologue_ += concat("const auto ", name, " = static_cast<long long>", expression, "; ");
    return;
  }

  const size_t bits = letter == "h"                    ? 16
                      : letter == "r" || letter == "f" ? 32
                      : letter == "l" || letter == "d" ? 64
                                                       : 0;
  if (bits == 0) throw Unsupported(concat("PTX with the constraint `", constraint, '`'));

  std::string initial = to_bits(expression);
  if (is_output) {
    prologue_ += concat("auto& ", name, "_place = ", expression, "; ");
    epilogue_ += concat("::cupola_host::ptx::assign(", name, "_place, ", name, "); ");
    initial = constraint.starts_with('+') ? to_bits(name + "_place") : "0";
  }
  prologue_ += concat(register_type(bits), ' ', name, " = ", initial, "; ");
}

std::optional<size_t> Values::binding_index(std::string_view word) const {
  const auto index = word.starts_with('%') ? parse_whole<size_t>(word.substr(1)) : std::nullopt;
  return index && *index < bindings_.size() ? index : std::nullopt;
}

std::optional<std::string> Values::variable(std::string_view word, size_t scope) {
  if (const auto index = binding_index(word)) {
    return bindings_[*index].constraint == "n" ? std::nullopt : std::optional(concat(prefix_, *index));
  }
  const auto declared = program_.find(word, scope);
  if (!declared || declared->type.empty()) return std::nullopt;
  const size_t bits = bits_of(declared->type);
  if (bits == 0) throw Unsupported(concat("a PTX register of type .", declared->type));
  // One that lasts is the same in each scope, and each of `r<4>` has a place of its own.
  const std::string_view digits = word.substr(word.find_last_not_of("0123456789") + 1);
  const std::string place =
      !declared->lasting_serial
          ? ""
          : concat('<', *declared->lasting_serial, ", ", parse_whole<uint32_t>(digits).value_or(0), "U>");
  const auto [entry, is_new] = names_.try_emplace(place.empty() ? Key(declared->scope, word) : Key(0, place),
                                                  concat(prefix_, 'r', names_.size()));
  if (!is_new) return entry->second;
  const std::string lasting = "::cupola_host::ptx::Lasting" + place;
  prologue_ +=
      concat(register_type(bits), ' ', entry->second, " = ", place.empty() ? "0" : lasting + "::get()", "; ");
  if (!place.empty()) epilogue_ += concat(lasting, "::set(", entry->second, "); ");
  return entry->second;
}

std::string Values::integer(std::string_view word, size_t scope) {
  std::string value;
  if (const auto name = variable(word, scope)) {
    value = *name;
  } else if (const auto index = binding_index(word)) {
    value = concat(prefix_, *index);
  } else if (const auto number = integer_literal(word)) {
    value = concat(*number, "ULL");
  } else if (value = special_register(word); value.empty()) {
    refuse_name(word);
  }
  return concat("static_cast<long long>(", value, ')');
}

std::string Values::read(const Expression& expression, std::string_view type, size_t scope) {
  const bool is_real = type == "f32" || type == "f64";
  const auto converted = [&](std::string_view number) {
    return concat("::cupola_host::ptx::", type, '(', number, ')');
  };
  if (expression.size() == 1) {
    if (const auto name = variable(expression[0], scope)) return from_bits(type, *name);
  }
  if (expression.size() == (expression[0] == "-" ? 2U : 1U)) {
    if (const auto literal = real_literal(expression.back())) {
      const std::string number = (expression.size() == 2 ? "-" : "") + *literal;
      return is_real ? converted(number) : from_bits(type, to_bits(number));
    }
  }
  std::string sum;
  for (const std::string_view token : expression)
    sum += concat(is_word(token) ? integer(token, scope) : std::string(token), ' ');
  return is_real ? converted(sum) : from_bits(type, sum);
}

std::string Values::write(const Expression& target, std::string_view value, size_t scope) {
  if (target == Expression{"_"}) return "";
  const auto name = target.size() == 1 ? variable(target[0], scope) : std::nullopt;
  if (!name) refuse_name(join(target, ""));
  return concat(*name, " = ", to_bits(value), "; ");
}

std::string Values::label(std::string_view name, size_t scope) {
  const auto declared = program_.find(name, scope);
  if (!declared || !declared->type.empty()) refuse_name(name);
  return names_.try_emplace(Key(declared->scope, name), concat(prefix_, "label", names_.size()))
      .first->second;
}

bool Values::is_predicate(const Expression& expression, size_t scope) const {
  const auto declared = program_.find(expression.back(), scope);
  return declared && declared->type == "pred";
}

}  // namespace cupola::host::ptx
