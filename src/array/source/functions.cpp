#include "array/source/functions.h"

#include <algorithm>

#include "array/graph/promotion.h"
#include "base/text.h"
#include "types/device_code.h"

namespace cupola::array {

std::string memory_type(Type type) { return is_bool(type) ? "unsigned char" : device_name(type); }

std::string working_type(Type type) { return device_name(widened(type)); }

std::string conversion(const std::string& value, Type from, Type to) {
  if (from == to) return value;
  if (from.is_complex() && !to.is_complex() && !is_bool(to))
    return conversion(value + ".re", from.part(), to);
  if (to.is_complex() && !from.is_complex())
    return concat(device_name(to), '(', conversion(value, from, to.part()), ')');
  const std::string wide =
      needs_types_header(from) && !from.is_complex() ? concat("float(", value, ')') : value;
  if (is_bool(to)) return concat(wide, " != 0");
  if (to.id() == CUPOLA_TF32) return concat("to_tf32(", wide, ')');
  return concat(is_float(from) && !is_float(to) ? "to_integer<" : "static_cast<", device_name(to), ">(", wide,
                ')');
}

std::string define_op(const ElementOp& op, std::string_view function, std::string_view body, bool inlined) {
  const std::string_view linkage = inlined ? "CUPOLA_INLINE " : "CUPOLA_CALLED ";
  const bool is_fixed = op.typing == Typing::fixed;
  const std::string input = is_fixed ? working_type(Type(op.input)) : "T";
  std::string output = op.output > CUPOLA_TYPE_NONE ? working_type(Type(op.output)) : "T";
  if (op.output < CUPOLA_TYPE_NONE) output = op.output == kPart ? "auto" : "numbers::complex<T>";
  std::string params = concat(input, " n");
  if (op.arity == 2) params = concat(input, " lhs, ", input, " rhs");
  if (op.arity == 3) params = concat(op.typing == Typing::choice ? "bool" : "T", " a, T b, T c");
  if (is_fixed) return concat(linkage, output, ' ', function, '(', params, ") {\n", body, "\n\n}\n");
  return concat("template <class T> ", linkage, output, ' ', function, '(', params, ") { ", body, " }\n");
}

std::string include_lines(const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += concat("#include <cupola/array/", name, ".cuh>\n");
  return text + '\n';
}

std::string plain_name(const ElementOp& op) {
  constexpr size_t kLongest = 64;
  std::string name = op.name.substr(0, kLongest);
  std::ranges::replace_if(name, [](char c) { return !is_word_character(c); }, '_');
  return name;
}

}  // namespace cupola::array
