#include "types/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "base/error.h"

namespace cupola {
namespace {

// A codec reads a type's bits as a Number's alternative, and makes them from any alternative.

template <class Integer>
struct IntegerCodec {
  using Bits = Integer;
  static auto decode(Bits bits) {
    return std::conditional_t<std::is_signed_v<Bits>, int64_t, uint64_t>{bits};
  }
  static Bits encode(std::integral auto value) { return static_cast<Bits>(value); }
  static Bits encode(double value) {
    using Limits = std::numeric_limits<Bits>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<double>(Limits::min())) return Limits::min();
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<Bits>(value);
  }
};

struct BoolCodec {
  using Bits = uint8_t;
  static uint64_t decode(Bits bits) { return bits != 0 ? 1 : 0; }
  static Bits encode(auto value) { return value != 0 ? 1 : 0; }
};

template <class Real>
struct RealCodec {
  using Bits = Real;
  static double decode(Bits bits) { return bits; }
  static Bits encode(auto value) { return static_cast<Bits>(value); }
};

template <class Storage>
struct MinifloatCodec {
  using Bits = Storage;
  FloatFormat format;
  int shift;  // tf32 keeps its bits where an f32 has them

  double decode(Bits bits) const {
    if constexpr (sizeof(Bits) == sizeof(float)) return std::bit_cast<float>(bits);
    return minifloat::decode(format, bits);
  }
  Bits encode(double value) const { return static_cast<Bits>(minifloat::encode(format, value) << shift); }
  Bits encode(int64_t value) const { return encode(minifloat::widen(static_cast<long long>(value))); }
  Bits encode(uint64_t value) const {
    return encode(minifloat::widen(static_cast<unsigned long long>(value)));
  }
};

template <class Visitor>
auto with_codec(Type type, const Visitor& visit) {
  if (type.is_opaque()) fail(CUPOLA_ERROR_TYPE_MISMATCH, type.name(), " is not a number; pass its bytes");
  switch (type.part().id()) {
    case CUPOLA_I8: return visit(IntegerCodec<int8_t>{});
    case CUPOLA_I16: return visit(IntegerCodec<int16_t>{});
    case CUPOLA_I32: return visit(IntegerCodec<int32_t>{});
    case CUPOLA_I64: return visit(IntegerCodec<int64_t>{});
    case CUPOLA_U8: return visit(IntegerCodec<uint8_t>{});
    case CUPOLA_U16: return visit(IntegerCodec<uint16_t>{});
    case CUPOLA_U32: return visit(IntegerCodec<uint32_t>{});
    case CUPOLA_U64: return visit(IntegerCodec<uint64_t>{});
    case CUPOLA_BOOL: return visit(BoolCodec{});
    case CUPOLA_FLEX32:
    case CUPOLA_F32: return visit(RealCodec<float>{});
    case CUPOLA_F64: return visit(RealCodec<double>{});
    default: break;
  }
  const FloatFormat format = type.row().format;
  if (type.size() == 1) return visit(MinifloatCodec<uint8_t>{format, 0});
  if (type.size() == 2) return visit(MinifloatCodec<uint16_t>{format, 0});
  return visit(MinifloatCodec<uint32_t>{format, 23 - format.mantissa_bits});
}

// Arrays go through a block of wide values, so that each type needs four loops and not one for each other
// type.
constexpr size_t kBlock = 512;
template <class Wide>
using Block = std::array<Wide, kBlock>;
using AnyBlock = std::variant<Block<int64_t>, Block<uint64_t>, Block<double>>;

void decode_block(Type type, const std::byte* source, size_t count, AnyBlock& block) {
  Block<std::byte> unpacked;
  if (type.packing() == 2) {
    for (size_t i = 0; i < count; ++i) unpacked[i] = source[i / 2] >> (i % 2 * 4) & std::byte{15};
    source = unpacked.data();
  }
  with_codec(type, [&]<class Codec>(const Codec& codec) {
    typename Codec::Bits bits{};
    using Wide = Block<decltype(codec.decode(bits))>;
    Wide& values = std::holds_alternative<Wide>(block) ? std::get<Wide>(block) : block.emplace<Wide>();
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(&bits, source + i * sizeof bits, sizeof bits);
      values[i] = codec.decode(bits);
    }
  });
}

void encode_block(Type type, std::byte* destination, size_t count, const AnyBlock& block) {
  Block<std::byte> unpacked;
  std::byte* output = type.packing() == 2 ? unpacked.data() : destination;
  with_codec(type, [&](const auto& codec) {
    const auto encode_all = [&](const auto& values) {
      for (size_t i = 0; i < count; ++i) {
        const auto bits = codec.encode(values[i]);
        std::memcpy(output + i * sizeof bits, &bits, sizeof bits);
      }
    };
    std::visit(encode_all, block);
  });
  if (type.packing() == 2) {
    for (size_t i = 0; i + 1 < count; i += 2) destination[i / 2] = output[i] | output[i + 1] << 4;
  }
}

// Between a complex type and one that is not, through the real parts.
void convert_real_parts(Type to, std::byte* destination, Type from, const std::byte* source, size_t count) {
  const Type part = (to.is_complex() ? to : from).part();
  const size_t size = part.size();
  std::array<std::byte, kBlock * sizeof(double)> parts{};
  if (to.is_complex()) {
    convert(part, parts.data(), from, source, count);
    std::fill_n(destination, 2 * count * size, std::byte{0});
    for (size_t i = 0; i < count; ++i) std::memcpy(destination + 2 * i * size, &parts[i * size], size);
  } else if (to.id() == CUPOLA_BOOL) {
    convert(to, parts.data(), part, source, 2 * count);
    for (size_t i = 0; i < count; ++i) destination[i] = parts[2 * i] | parts[2 * i + 1];
  } else {
    for (size_t i = 0; i < count; ++i) std::memcpy(&parts[i * size], source + 2 * i * size, size);
    convert(to, destination, part, parts.data(), count);
  }
}

template <class Value>
bool fits(Value value, Type type) {
  const TypeRow& row = type.part().row();
  if (row.kind == CUPOLA_KIND_FLOAT) {
    if (std::is_same_v<Value, double> || row.size >= 4) return true;
    const bool has_sign = row.format.specials != FloatSpecials::power_of_two;
    const double highest = minifloat::decode(row.format, minifloat::largest_code(row.format));
    return std::abs(static_cast<double>(value)) <= highest && (has_sign || value > 0);
  }
  const bool is_signed = row.kind == CUPOLA_KIND_SIGNED;
  const int value_bits = row.kind == CUPOLA_KIND_BOOL ? 1 : row.bits - (is_signed ? 1 : 0);
  if constexpr (std::is_same_v<Value, double>) {
    const double bound = std::ldexp(1.0, value_bits);
    return value == std::trunc(value) && value < bound && value >= (is_signed ? -bound : 0);
  } else {
    const uint64_t highest = UINT64_MAX >> (64 - value_bits);
    const int64_t lowest = is_signed ? -static_cast<int64_t>(highest) - 1 : 0;
    return std::cmp_greater_equal(value, lowest) && std::cmp_less_equal(value, highest);
  }
}

}  // namespace

std::string to_string(const Number& number) {
  return std::visit([](auto value) { return concat(value); }, number);
}

uint64_t cast_number(const Number& number, Type type) {
  const uint64_t word = with_codec(type, [&](const auto& codec) {
    const auto bits = std::visit([&](auto value) { return codec.encode(value); }, number);
    uint64_t widened = 0;
    std::memcpy(&widened, &bits, sizeof bits);
    return widened;
  });
  return type.packing() == 2 ? word | word << 4 : word;
}

double rounded_to(Type type, double value) {
  const uint64_t bits = cast_number(value, type);
  convert(Type(CUPOLA_F64), &value, type.part(), &bits, 1);
  return value;
}

uint64_t make_scalar(const Number& number, Type type) {
  const uint64_t bits = cast_number(number, type);
  if (std::visit([&](auto value) { return fits(value, type); }, number)) return bits;
  const cupola_type_info info = type.info();
  const std::string range = type.kind() == CUPOLA_KIND_FLOAT
                                ? concat(info.lowest, " to ", info.highest)
                                : concat("the integers from ", info.integer_min, " to ", info.integer_max);
  fail(CUPOLA_ERROR_OUT_OF_RANGE, to_string(number), " does not fit in ", type.name(), ", which holds ",
       range);
}

void convert(Type to, void* destination, Type from, const void* source, size_t count) {
  const size_t to_size = to.bytes_for(count);
  const size_t from_size = from.bytes_for(count);
  if (to != from && (to.is_opaque() || from.is_opaque())) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "cannot convert ", from.name(), " to ", to.name());
  }
  if (count == 0) return;
  const auto to_address = reinterpret_cast<uintptr_t>(destination);
  const auto from_address = reinterpret_cast<uintptr_t>(source);
  if (ranges_overlap(to_address, to_size, from_address, from_size)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "cannot convert in place: the source and the destination overlap");
  }
  if (to == from) {
    std::memcpy(destination, source, to_size);
    return;
  }

  if (to.is_complex() && from.is_complex())
    return convert(to.part(), destination, from.part(), source, 2 * count);
  AnyBlock block;
  for (size_t done = 0; done < count; done += kBlock) {
    const size_t step = std::min(kBlock, count - done);
    const std::byte* given = static_cast<const std::byte*>(source) + from.bytes_for(done);
    std::byte* wanted = static_cast<std::byte*>(destination) + to.bytes_for(done);
    if (to.is_complex() || from.is_complex()) {
      convert_real_parts(to, wanted, from, given, step);
    } else {
      decode_block(from, given, step, block);
      encode_block(to, wanted, step, block);
    }
  }
}

}  // namespace cupola
