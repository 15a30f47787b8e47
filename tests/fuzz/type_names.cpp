// The names and ids of element types, and the text of a parameter's type.
#include <bit>

#include "params/type_text.h"
#include "property.h"
#include "types/device_code.h"

namespace cupola::fuzz {
namespace {

void check_type(Type type, uint64_t count) {
  require(Type::parse(type.name()) == type, "a type's name gives it back");
  require(type.info().name == type.name(), "a type's name fits its info");
  require(type.size() > 0 && std::has_single_bit(type.alignment()) && type.size() % type.alignment() == 0,
          "a type's size is a multiple of its alignment");
  if (!type.is_opaque()) {
    require(type_from_device_name(device_name(type)) == Type(type.storage()),
            "a type's name in a kernel gives its storage back");
  }
  if (const auto bytes = attempt([&] { return type.bytes_for(count); })) {
    require(type.count_in(*bytes) == count, "a count comes back from its size in bytes");
  }
}

void check_param(const Param& param) {
  if (param.kind == CUPOLA_PARAM_UNKNOWN) return;
  require(param.size > 0 && std::has_single_bit(param.alignment) && param.size % param.alignment == 0,
          "a parameter's size is a multiple of its alignment");
  require(std::has_single_bit(param.pointee_alignment), "a pointee's alignment is a power of two");
  if (param.kind == CUPOLA_PARAM_SCALAR) {
    require(Type(param.type).size() == param.size, "a scalar has its type's size");
  }
}

bool mean_the_same(const Param& a, const Param& b) {
  return a.kind == b.kind && a.size == b.size && a.type == b.type && a.points_to_const == b.points_to_const &&
         a.pointee_size == b.pointee_size;
}

}  // namespace

void check(std::string_view input) {
  struct {
    cupola_type id;
    uint64_t count;
  } numbers{};
  input.copy(reinterpret_cast<char*>(&numbers), sizeof numbers);
  if (const auto type = attempt([&] { return Type(numbers.id); })) check_type(*type, numbers.count);
  if (const auto type = attempt([&] { return Type::parse(input); })) check_type(*type, numbers.count);

  check_param(param_from_demangled(input));
  if (const auto param = attempt([&] { return param_from_declaration(input); })) {
    require(param->kind != CUPOLA_PARAM_UNKNOWN, "a declared type is known");
    check_param(*param);
    require(mean_the_same(param_from_declaration(param->text), *param), "a parameter's text declares it");
  }
}

}  // namespace cupola::fuzz
