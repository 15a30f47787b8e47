#include "params/struct_writer.h"

#include <algorithm>

#include "params/arg.h"
#include "params/scalar_pack.h"
#include "params/slice.h"

namespace cupola {
namespace {

// Moves `cursor` past the argument's members.
size_t alignment_of(const cupola_arg& arg, ArgCursor& cursor, const Param& param) {
  if (arg.kind == CUPOLA_ARG_TENSOR_MAP)
    return std::clamp(param.alignment, kTensorMapAlignment, sizeof(TensorMapBytes));
  if (arg.kind == CUPOLA_ARG_SCALAR) return Type(arg.type).alignment();
  if (arg.kind == CUPOLA_ARG_BYTES) return std::max<size_t>(arg.value.bytes.alignment, 1);
  if (!has_members(arg)) return sizeof(uint64_t);

  size_t alignment = arg.kind == CUPOLA_ARG_STRUCT ? std::max<size_t>(arg.value.members.alignment, 1) : 1;
  cursor.for_each_member(arg, [&](const cupola_arg& member) {
    alignment = std::max(alignment, alignment_of(member, cursor, param));
  });
  return alignment;
}

size_t peek_alignment(const cupola_arg& arg, ArgCursor cursor, const Param& param) {
  return alignment_of(arg, cursor, param);
}

bool is_pointer(const cupola_arg& arg) {
  return arg.kind == CUPOLA_ARG_SLICE || arg.kind == CUPOLA_ARG_ARRAY || arg.kind == CUPOLA_ARG_ADDRESS;
}

bool are_alike(const cupola_arg& a, const cupola_arg& b) {
  if (is_pointer(a) && is_pointer(b)) return true;
  return a.kind == b.kind && (a.kind != CUPOLA_ARG_SCALAR || a.type == b.type);
}

// A record of NumPy's has no pointers, so a 64-bit integer and a pointer stand for each other.
bool holds_address(const MemberRun& run) {
  return run.is_pointer || run.type == CUPOLA_U64 || run.type == CUPOLA_I64;
}

bool suits(const MemberRun& given, const MemberRun& member) {
  const size_t size = member.element_size();
  if (given.element_size() != size || given.offset % size != member.offset % size) return false;
  if (given.is_pointer != member.is_pointer) return holds_address(given) && holds_address(member);
  if (given.type == CUPOLA_TYPE_NONE || member.type == CUPOLA_TYPE_NONE) return true;
  return Type(given.type).storage() == Type(member.type).storage() ||
         (member.plain_char && given.type == CUPOLA_U8);
}

std::string describe_member(const MemberRun& member) {
  if (!member.is_pointer) return Type(member.type).name();
  return member.type == CUPOLA_TYPE_NONE ? "a pointer" : "a pointer to " + Type(member.type).name();
}

}  // namespace

void StructWriter::check(const cupola_arg& arg, const MemberRun& given) {
  const MemberRun whole{.type = param_.type,
                        .plain_char = param_.plain_char,
                        .is_pointer = param_.kind == CUPOLA_PARAM_POINTER};
  const bool is_one_value = whole.is_pointer || param_.kind == CUPOLA_PARAM_SCALAR;
  for (const MemberRun& member : is_one_value ? std::span(&whole, 1) : std::span(param_.members)) {
    if (!mismatch_.empty() || member.offset >= given.end()) return;
    if (member.end() <= given.offset || suits(given, member)) continue;
    const std::string what =
        arg.kind == CUPOLA_ARG_PACK ? " has " + Type(given.type).name() : " is " + describe_arg(arg);
    mismatch_ = concat(cursor_.path(), what, ", but ", param_.text, " has ", describe_member(member),
                       " at byte ", std::max(given.offset, member.offset));
  }
}

size_t StructWriter::put_pointer(const cupola_arg& arg, uint64_t address, cupola_type elements,
                                 size_t offset) {
  const bool is_typed = elements != CUPOLA_TYPE_NONE && !Type(elements).is_opaque();
  check(arg, {.offset = offset,
              .type = is_typed ? Type(elements).part().id() : CUPOLA_TYPE_NONE,
              .is_pointer = true});
  return put(std::as_bytes(std::span(&address, 1)), offset);
}

size_t StructWriter::write(const cupola_arg& arg, size_t offset) {
  switch (arg.kind) {
    case CUPOLA_ARG_SCALAR:
      check(arg, {.offset = offset, .count = is_complex(arg) ? 2U : 1U, .type = Type(arg.type).part().id()});
      return put(scalar_bytes(arg), offset);
    case CUPOLA_ARG_BYTES:
      if (arg.value.bytes.size > kMaxParamBytes) {
        cursor_.refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, " is ", describe_arg(arg),
                       ", but a kernel's parameters may take at most ", kMaxParamBytes);
      }
      return put(raw_bytes(arg), offset);
    case CUPOLA_ARG_ADDRESS: return put_pointer(arg, arg.value.u64, CUPOLA_TYPE_NONE, offset);
    case CUPOLA_ARG_SLICE: {
      const cupola_slice& slice = arg.value.slice;
      const cupola_access access = is_read_only(slice) ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE;
      return put_pointer(arg, cursor_.blame([&] { return slices_.resolve(slice, access); }), slice.type,
                         offset);
    }
    case CUPOLA_ARG_ARRAY: {
      const ResolvedArray array =
          cursor_.blame([&] { return slices_.resolve(arg.value.array, CUPOLA_ACCESS_WRITE); });
      return put_pointer(arg, array.address, array.type, offset);
    }
    case CUPOLA_ARG_PACK: {
      const Pinned<ScalarPack> pack = cursor_.blame([&] { return lookup<ScalarPack>(arg.value.pack); });
      for (MemberRun group : pack->layout()) {
        group.offset += offset;
        if (group.count > 0) check(arg, group);
      }
      const size_t size = pack->write(room_at(offset));
      return std::max(size, ScalarPack::kWordSize);  // the size of the empty struct that it declares
    }
    case CUPOLA_ARG_TENSOR_MAP:
      check(arg, {.offset = offset, .count = sizeof(TensorMapBytes) / sizeof(uint64_t), .type = CUPOLA_U64});
      return put(cursor_.blame([&] { return slices_.resolve(arg.value.tensor_map); }), offset);
    case CUPOLA_ARG_STRUCT: return write_struct(arg, offset);
    case CUPOLA_ARG_GROUP: return write_array(arg, offset);
    default:
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is ", describe_arg(arg),
                     ", which has no type of its own; a struct's members must be typed");
  }
}

size_t StructWriter::write_struct(const cupola_arg& arg, size_t offset) {
  const size_t alignment = peek_alignment(arg, cursor_, param_);
  size_t size = 0;
  cursor_.for_each_member(arg, [&](const cupola_arg& member) {
    size = align_up(size, peek_alignment(member, cursor_, param_));
    size += write(member, offset + size);
  });
  return align_up(std::max<size_t>(size, 1), alignment);
}

size_t StructWriter::write_array(const cupola_arg& arg, size_t offset) {
  const cupola_arg* first = nullptr;
  size_t stride = 0;
  size_t size = 0;
  cursor_.for_each_member(arg, [&](const cupola_arg& member) {
    const size_t member_size = write(member, offset + size);
    if (first == nullptr) {
      first = &member;
      stride = member_size;
    } else if (member_size != stride || !are_alike(member, *first)) {
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is ", describe_arg(member),
                     ", unlike the member before it; a group inside a struct is an array of one type");
    }
    size += stride;
  });
  return size;
}

size_t StructWriter::put(std::span<const std::byte> bytes, size_t offset) {
  if (const auto room = room_at(offset); bytes.size() <= room.size()) std::ranges::copy(bytes, room.begin());
  return bytes.size();
}

std::span<std::byte> StructWriter::room_at(size_t offset) const {
  return destination_.subspan(std::min(offset, destination_.size()));
}

}  // namespace cupola
