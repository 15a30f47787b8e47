#include "types/device_code.h"

#include "base/text.h"

namespace cupola {

bool needs_types_header(Type type) {
  return type.is_opaque() || type.is_complex() ||
         (type.kind() == CUPOLA_KIND_FLOAT && type.size() < sizeof(float));
}

std::string device_name(Type type) {
  return needs_types_header(type) ? "cupola::" + type.name() : std::string(type.row().cuda_name);
}

std::string types_header() {
  std::string text =
      "#pragma once\n#include <cupola/complex.cuh>\n#include <cupola/narrow.cuh>\nnamespace cupola {\n";
  for (const TypeRow& row : type_table::kRows) {
    const Type type(row.id);
    if (!needs_types_header(type) || type.is_complex()) continue;
    const std::string_view family = type.packing() == 2 ? "packed_pair" : "narrow_float";
    const std::string arguments =
        type.packing() == 2
            ? Type(row.unpacked).name()
            : concat(row.format.exponent_bits, ", ", row.format.mantissa_bits, ", FloatSpecials(",
                     static_cast<int>(row.format.specials), "), unsigned ", row.size == 1 ? "char" : "short");
    // A class of its own, not an alias, so that a signature shows this name.
    text += concat("struct ", row.name, " : ", family, '<', arguments, "> { using ", family, "::", family,
                   "; };\n");
  }
  return text + "}\n";
}

std::optional<Type> type_from_device_name(std::string_view name) {
  constexpr std::string_view kNamespace = "cupola::";
  // A user's own class may be called f16, half or float32, so only names that C++ or CUDA reserve count.
  for (const TypeRow& row : type_table::kRows) {
    const Type type(row.id);
    if (name.starts_with(kNamespace) && name.substr(kNamespace.size()) == row.name) return type;
    if (type.is_complex() ? name == concat("cupola::numbers::complex<", device_name(type.part()), '>')
                          : name == row.cuda_name)
      return Type(type.storage());
  }
  for (const std::string_view keyword :
       {"char", "long", "unsigned long", "char8_t", "char16_t", "char32_t", "wchar_t"}) {
    if (name == keyword) return Type::find(name);
  }
  return std::nullopt;
}

}  // namespace cupola
