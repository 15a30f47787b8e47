#include "types/type.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "base/error.h"

namespace cupola {
namespace {

using type_table::kRows;

struct Alias {
  std::string_view name;
  cupola_type id;
};

// The names that the table does not have, on 64-bit Linux.
constexpr auto kAliases = std::to_array<Alias>({
    {"float", CUPOLA_F32},    {"half", CUPOLA_F16},          {"nv_bfloat16", CUPOLA_BF16},
    {"long", CUPOLA_I64},     {"unsigned long", CUPOLA_U64}, {"unsigned", CUPOLA_U32},
    {"size_t", CUPOLA_U64},   {"ptrdiff_t", CUPOLA_I64},     {"int8_t", CUPOLA_I8},
    {"int16_t", CUPOLA_I16},  {"int32_t", CUPOLA_I32},       {"int64_t", CUPOLA_I64},
    {"uint8_t", CUPOLA_U8},   {"uint16_t", CUPOLA_U16},      {"uint32_t", CUPOLA_U32},
    {"uint64_t", CUPOLA_U64}, {"char", CUPOLA_I8},           {"char8_t", CUPOLA_U8},
    {"char16_t", CUPOLA_U16}, {"char32_t", CUPOLA_U32},      {"wchar_t", CUPOLA_I32},
});

std::optional<size_t> parse_number(std::string_view text) {
  size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<Type> find_opaque(std::string_view name) {
  constexpr std::string_view kOpening = "opaque<";
  const size_t comma = name.find(',');
  if (!name.starts_with(kOpening) || !name.ends_with('>') || comma == std::string_view::npos) {
    return std::nullopt;
  }
  const auto size = parse_number(trim(name.substr(kOpening.size(), comma - kOpening.size())));
  const auto alignment = parse_number(trim(name.substr(comma + 1, name.size() - comma - 2)));
  if (!size || !alignment) return std::nullopt;
  return Type::opaque(*size, *alignment);
}

void add_float_limits(FloatFormat format, cupola_type_info& info) {
  const bool power_of_two = format.specials == FloatSpecials::power_of_two;
  const int bias = minifloat::bias(format);
  info.epsilon = std::ldexp(1.0, -format.mantissa_bits);
  info.smallest_normal = std::ldexp(1.0, power_of_two ? -bias : 1 - bias);
  info.smallest_positive = info.smallest_normal * info.epsilon;
  info.has_infinity = format.specials == FloatSpecials::ieee ? 1 : 0;
  info.has_nan = format.specials != FloatSpecials::none ? 1 : 0;
  info.highest = info.has_infinity != 0 ? std::ldexp(2 - info.epsilon, bias)
                                        : minifloat::decode(format, minifloat::largest_code(format));
  info.lowest = power_of_two ? info.smallest_positive : -info.highest;
}

}  // namespace

Type Type::opaque(size_t size, size_t alignment) {
  if (!std::has_single_bit(alignment) || alignment > kMaxAlignment) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "an opaque type's alignment must be a power of two up to ",
         kMaxAlignment, ", not ", alignment);
  }
  if (size == 0 || size > kSizeMask || !is_aligned(size, alignment)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "an opaque type's size must be a positive multiple of its alignment (",
         alignment, ") up to ", kSizeMask, ", not ", size);
  }
  return Type(kOpaqueBit | std::countr_zero(alignment) << kSizeBits | static_cast<cupola_type>(size));
}

void Type::require_opaque() const {
  const bool valid =
      is_opaque() && alignment() <= kMaxAlignment && size() > 0 && is_aligned(size(), alignment());
  if (!valid) fail(CUPOLA_ERROR_INVALID_VALUE, id_, " is not an element type");
}

std::optional<Type> Type::find(std::string_view name) {
  for (const Alias& alias : kAliases) {
    if (alias.name == name) return Type(alias.id);
  }
  for (const TypeRow& row : kRows) {
    if (row.name == name || row.numpy_name == name || row.cuda_name == name) return Type(row.id);
  }
  return find_opaque(name);
}

Type Type::parse(std::string_view name) {
  if (const auto type = find(trim(name))) return *type;
  std::string names;
  for (const TypeRow& row : kRows) names += concat(row.name, ", ");
  fail(CUPOLA_ERROR_NOT_FOUND, quote(name), " is not an element type; they are: ", names,
       "opaque<size, alignment>");
}

std::string Type::name() const {
  return is_opaque() ? concat("opaque<", size(), ", ", alignment(), '>') : std::string(row().name);
}

void Type::refuse_count(uint64_t count) const {
  if (!is_aligned(count, packing())) {
    fail(CUPOLA_ERROR_INVALID_VALUE, count_of(count, "value"), " of ", name(),
         " would end inside a packed pair; its counts and offsets must be even");
  }
  fail(CUPOLA_ERROR_OUT_OF_RANGE, "the size of ", count, " elements of ", name(), " overflows");
}

uint64_t Type::count_in(uint64_t bytes) const {
  if (bytes % size() != 0) {
    fail(CUPOLA_ERROR_INVALID_VALUE, count_of(bytes, "byte"), " is not a whole number of elements of ",
         name(), ", which take ", size(), " each");
  }
  const auto count = checked_multiply(bytes / size(), packing());
  if (!count) fail(CUPOLA_ERROR_OUT_OF_RANGE, "the number of ", name(), " in ", bytes, " bytes overflows");
  return *count;
}

cupola_type_info Type::info() const {
  cupola_type_info info{};
  copy_text(info.name, name());
  info.kind = kind();
  info.packing = static_cast<uint32_t>(packing());
  info.size = size();
  info.bits = is_opaque() ? 8 * size() : row().bits;
  info.alignment = alignment();
  switch (kind()) {
    case CUPOLA_KIND_COMPLEX:
    case CUPOLA_KIND_FLOAT: add_float_limits(row().format, info); break;
    case CUPOLA_KIND_SIGNED:
      info.integer_max = UINT64_MAX >> (65 - info.bits);
      info.integer_min = -static_cast<int64_t>(info.integer_max) - 1;
      break;
    case CUPOLA_KIND_UNSIGNED: info.integer_max = UINT64_MAX >> (64 - info.bits); break;
    case CUPOLA_KIND_BOOL: info.integer_max = 1; break;
    default: break;
  }
  return info;
}

}  // namespace cupola
