#include "params/marshal.h"

#include <algorithm>

#include "params/arg.h"
#include "params/arg_cursor.h"
#include "params/slice.h"
#include "params/struct_writer.h"

namespace cupola {
namespace {

using marshalling::store;

// Room for a struct of single bytes as large as any parameter, with groups around them.
constexpr size_t kMaxArgs = 4 * kMaxParamBytes;

// Validates `arg` and its members. Returns the number of parameters that it fills.
size_t count_params(const cupola_arg& arg, ArgCursor& cursor) {
  cursor.blame([&] { validate_arg(arg); });
  if (!has_members(arg)) return 1;
  size_t count = 0;
  cursor.for_each_member(arg, [&](const cupola_arg& member) { count += count_params(member, cursor); });
  return arg.kind == CUPOLA_ARG_GROUP ? count : 1;
}

size_t count_all_params(std::string_view subject, std::span<const cupola_arg> args) {
  if (args.size() > kMaxArgs) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, subject, ": ", args.size(), " arguments are past the limit of ",
         kMaxArgs);
  }
  size_t given = 0;
  for (ArgCursor cursor(subject, args); !cursor.at_end();) given += count_params(cursor.take(), cursor);
  return given;
}

void check_count(std::string_view subject, size_t wanted, std::span<const cupola_arg> args) {
  if (const size_t given = count_all_params(subject, args); given != wanted)
    fail(CUPOLA_ERROR_TYPE_MISMATCH, subject, ": takes ", count_of(wanted, "argument"), ", but got ", given);
}

// An array variable, for a record that holds all of its elements.
Param as_one_struct(const Param& element, size_t count) {
  Param whole{.text = concat(element.text, '[', count, ']'),
              .kind = CUPOLA_PARAM_STRUCT,
              .size = count * element.size};
  if (element.kind == CUPOLA_PARAM_SCALAR)
    whole.members.push_back({.count = count, .type = element.type, .plain_char = element.plain_char});
  return whole;
}

bool is_same_type(Type given, const Param& param) {
  return given.id() == param.type || given.storage() == Type(param.type).storage();
}

class Marshaller {
 public:
  Marshaller(std::string_view subject, const Param* params, std::span<const cupola_arg> args,
             SliceResolver& slices, std::byte* destination)
      : cursor_(subject, args), slices_(slices), next_param_(params), destination_(destination) {}

  void run() {
    while (!cursor_.at_end()) write(cursor_.take());
  }

 private:
  void write(const cupola_arg& arg) {
    if (arg.kind == CUPOLA_ARG_GROUP) {
      return cursor_.for_each_member(arg, [&](const cupola_arg& member) { write(member); });
    }
    const Param& param = *next_param_++;
    std::byte* place = destination_ + param.offset;
    if (is_complex(arg)) return write_complex(arg, param, place);
    switch (arg.kind) {
      case CUPOLA_ARG_SCALAR: return store(place, scalar(arg, param), param.size);
      case CUPOLA_ARG_INT:
      case CUPOLA_ARG_UINT:
      case CUPOLA_ARG_REAL: return store(place, constant(arg, param), param.size);
      case CUPOLA_ARG_SLICE: return store(place, slice(arg, param), param.size);
      case CUPOLA_ARG_ARRAY: return store(place, array(arg, param), param.size);
      case CUPOLA_ARG_ADDRESS: require_pointer(arg, param); return store(place, arg.value.u64, param.size);
      case CUPOLA_ARG_TENSOR_MAP:
        if (cursor_.blame([&] { return marshalling::write_tensor_map(arg, param, slices_, place); })) return;
        mismatch(arg, param);
      default: return write_by_size(arg, param, place);
    }
  }

  // To CUDA a complex number is a struct of two floats, whichever library's it is.
  void write_complex(const cupola_arg& arg, const Param& param, std::byte* place) {
    if (arg.kind == CUPOLA_ARG_SCALAR &&
        (param.kind == CUPOLA_PARAM_STRUCT || param.kind == CUPOLA_PARAM_UNKNOWN))
      return write_by_size(arg, param, place);
    if (param.kind != CUPOLA_PARAM_STRUCT) mismatch(arg, param);
    write_by_size(typed_as(arg, Type(param.size == Type(CUPOLA_C64).size() ? CUPOLA_C64 : CUPOLA_C128)),
                  param, place);
  }

  uint64_t scalar(const cupola_arg& arg, const Param& param) const {
    const Type type(arg.type);
    const bool matches = param.kind == CUPOLA_PARAM_SCALAR
                             ? is_same_type(type, param) || (param.plain_char && arg.type == CUPOLA_U8)
                             : param.kind == CUPOLA_PARAM_UNKNOWN && type.size() == param.size;
    if (!matches) mismatch(arg, param);
    return arg.value.u64;
  }

  uint64_t constant(const cupola_arg& arg, const Param& param) const {
    if (param.kind == CUPOLA_PARAM_UNKNOWN) {
      cursor_.refuse(
          CUPOLA_ERROR_TYPE_MISMATCH, " is ", describe_arg(arg),
          ", but only the parameter's size is known; pass a typed scalar, or declare the kernel's types");
    }
    if (param.kind != CUPOLA_PARAM_SCALAR) mismatch(arg, param);
    const bool is_high_char = param.plain_char && arg.kind != CUPOLA_ARG_REAL && arg.value.i64 > INT8_MAX;
    const Type type(is_high_char ? CUPOLA_U8 : param.type);
    if (arg.kind == CUPOLA_ARG_REAL && type.kind() != CUPOLA_KIND_FLOAT) mismatch(arg, param);
    return cursor_.blame([&] { return constant_bits(arg, type); });
  }

  uint64_t slice(const cupola_arg& arg, const Param& param) const {
    const cupola_slice& slice = arg.value.slice;
    const bool read_only = is_read_only(slice);
    const cupola_access access =
        read_only || param.points_to_const ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE;
    const uint64_t address = cursor_.blame([&] { return slices_.resolve(slice, access); });

    require_pointer(arg, param);
    check_elements("slice", Type(slice.type), read_only, param);
    if (!is_aligned(address, param.pointee_alignment) && slice.count > 0) {
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " starts at byte ", slice.byte_offset,
                     " of its buffer, which is misaligned for ", param.text, ": it needs an alignment of ",
                     param.pointee_alignment);
    }
    return address;
  }

  uint64_t array(const cupola_arg& arg, const Param& param) const {
    require_pointer(arg, param);
    const cupola_access access = param.points_to_const ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE;
    const ResolvedArray array = cursor_.blame([&] { return slices_.resolve(arg.value.array, access); });
    check_elements("array", Type(array.type), array.read_only, param);
    if (!is_aligned(array.address, param.pointee_alignment) && array.count > 0) {
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is an array that is misaligned for ", param.text,
                     ": it needs an alignment of ", param.pointee_alignment);
    }
    return array.address;
  }

  void check_elements(std::string_view noun, Type type, bool read_only, const Param& param) const {
    // A buffer of whole vectors, such as float4, is opaque.
    const auto holds_vectors = [&] {
      return type.is_opaque() && type.size() == param.pointee_size && type.size() > Type(param.type).size();
    };
    bool suits = param.type == CUPOLA_TYPE_NONE || is_same_type(type, param) || holds_vectors();
    // A pointer to bytes, or to an unknown type, takes any elements.
    if (type.is_complex() && param.pointee_size > 1)
      suits = param.pointee_size == type.size() && (suits || param.type == type.part().id());
    if (!suits) {
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, noun == "array" ? " is an " : " is a ", noun, " of ",
                     type.name(), ", but the parameter is ", param.text);
    }
    if (read_only && param.kind == CUPOLA_PARAM_POINTER && !param.points_to_const) {
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is a read-only ", noun, ", but the parameter is ",
                     param.text);
    }
  }

  void write_by_size(const cupola_arg& arg, const Param& param, std::byte* place) {
    StructWriter writer(cursor_, slices_, param, place);
    const size_t size = writer.write(arg);
    if (size == param.size && writer.mismatch().empty()) return;
    if (size == param.size) fail(CUPOLA_ERROR_TYPE_MISMATCH, cursor_.subject(), ": ", writer.mismatch());
    const std::string given = arg.kind == CUPOLA_ARG_BYTES ? "" : describe_arg(arg) + " of ";
    const std::string alignment =
        arg.kind == CUPOLA_ARG_STRUCT && param.alignment != 0 ? concat(", aligned to ", param.alignment) : "";
    const std::string wanted = param.text == count_of(param.size, "byte")
                                   ? param.text
                                   : concat(param.text, " (", count_of(param.size, "byte"), alignment, ')');
    cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is ", given, count_of(size, "byte"),
                   ", but the parameter is ", wanted);
  }

  void require_pointer(const cupola_arg& arg, const Param& param) const {
    const bool may_be_pointer = param.kind == CUPOLA_PARAM_UNKNOWN && param.size == sizeof(uint64_t);
    if (param.kind != CUPOLA_PARAM_POINTER && !may_be_pointer) mismatch(arg, param);
  }

  [[noreturn, gnu::cold]] void mismatch(const cupola_arg& arg, const Param& param) const {
    cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is ", describe_arg(arg), ", but the parameter is ",
                   param.text);
  }

  ArgCursor cursor_;
  SliceResolver& slices_;
  const Param* next_param_;
  std::byte* destination_;
};

}  // namespace

std::optional<uint64_t> marshalling::array_or_constant(const cupola_arg& arg, const Param& param,
                                                       SliceResolver& slices) {
  if (is_constant(arg) && param.kind == CUPOLA_PARAM_SCALAR && !param.plain_char)
    return constant_bits(arg, Type(param.type));
  if (arg.kind != CUPOLA_ARG_ARRAY || param.kind != CUPOLA_PARAM_POINTER) return std::nullopt;
  const ResolvedArray array =
      slices.resolve(arg.value.array, param.points_to_const ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE);
  const bool suits = array.type == param.type && (!array.read_only || param.points_to_const) &&
                     is_aligned(array.address, param.pointee_alignment);
  return suits ? std::optional(array.address) : std::nullopt;
}

void marshalling::write_any(const Signature& signature, std::span<const cupola_arg> args,
                            SliceResolver& slices, std::byte* destination) {
  check_count(signature.text(), signature.params().size(), args);
  Marshaller(signature.text(), signature.params().data(), args, slices, destination).run();
}

std::vector<std::byte> marshal_variable(std::string_view name, const Param& element, size_t count,
                                        std::span<const cupola_arg> args, SliceResolver& slices) {
  const std::string subject = concat(element.text, ' ', name, count == 1 ? "" : concat('[', count, ']'));
  if (args.size() == 1 && args[0].kind == CUPOLA_ARG_BYTES) {
    validate_arg(args[0]);
    const auto bytes = raw_bytes(args[0]);
    if (bytes.size() == count * element.size) return {bytes.begin(), bytes.end()};
    fail(CUPOLA_ERROR_TYPE_MISMATCH, subject, ": takes ", count_of(count * element.size, "byte"),
         ", but got ", bytes.size());
  }
  const bool is_one_struct =
      count > 1 && !args.empty() && args[0].kind == CUPOLA_ARG_STRUCT && count_all_params(subject, args) == 1;
  if (!is_one_struct) check_count(subject, count, args);
  std::vector<Param> elements =
      is_one_struct ? std::vector{as_one_struct(element, count)} : std::vector(count, element);
  lay_out(elements);
  std::vector<std::byte> bytes(count * element.size);
  Marshaller(subject, elements.data(), args, slices, bytes.data()).run();
  return bytes;
}

}  // namespace cupola
