#include "params/struct_writer.h"

#include <algorithm>

#include "params/arg.h"
#include "params/scalar_pack.h"
#include "params/slice.h"

namespace cupola {
namespace {

// Moves `cursor` past the argument's members.
size_t alignment_of(const cupola_arg& arg, ArgCursor& cursor) {
  if (arg.kind == CUPOLA_ARG_SCALAR) return Type(arg.type).alignment();
  if (arg.kind == CUPOLA_ARG_BYTES) return std::max<size_t>(arg.value.bytes.alignment, 1);
  if (!has_members(arg)) return sizeof(uint64_t);

  size_t alignment = arg.kind == CUPOLA_ARG_STRUCT ? std::max<size_t>(arg.value.members.alignment, 1) : 1;
  cursor.for_each_member(
      arg, [&](const cupola_arg& member) { alignment = std::max(alignment, alignment_of(member, cursor)); });
  return alignment;
}

size_t peek_alignment(const cupola_arg& arg, ArgCursor cursor) { return alignment_of(arg, cursor); }

bool is_pointer(const cupola_arg& arg) {
  return arg.kind == CUPOLA_ARG_SLICE || arg.kind == CUPOLA_ARG_ARRAY || arg.kind == CUPOLA_ARG_ADDRESS;
}

bool are_alike(const cupola_arg& a, const cupola_arg& b) {
  if (is_pointer(a) && is_pointer(b)) return true;
  return a.kind == b.kind && (a.kind != CUPOLA_ARG_SCALAR || a.type == b.type);
}

}  // namespace

size_t StructWriter::write(const cupola_arg& arg, size_t offset) {
  switch (arg.kind) {
    case CUPOLA_ARG_SCALAR: return put(scalar_bytes(arg), offset);
    case CUPOLA_ARG_BYTES:
      if (arg.value.bytes.size > kMaxParamBytes) {
        cursor_.refuse(CUPOLA_ERROR_LIMIT_EXCEEDED, " is ", describe_arg(arg),
                       ", but a kernel's parameters may take at most ", kMaxParamBytes);
      }
      return put(raw_bytes(arg), offset);
    case CUPOLA_ARG_ADDRESS: return put(std::as_bytes(std::span(&arg.value.u64, 1)), offset);
    case CUPOLA_ARG_SLICE: {
      const cupola_slice& slice = arg.value.slice;
      const cupola_access access = is_read_only(slice) ? CUPOLA_ACCESS_READ : CUPOLA_ACCESS_WRITE;
      const uint64_t address = cursor_.blame([&] { return slices_.resolve(slice, access); });
      return put(std::as_bytes(std::span(&address, 1)), offset);
    }
    case CUPOLA_ARG_ARRAY: {
      const uint64_t address =
          cursor_.blame([&] { return slices_.resolve(arg.value.array, CUPOLA_ACCESS_WRITE).address; });
      return put(std::as_bytes(std::span(&address, 1)), offset);
    }
    case CUPOLA_ARG_PACK: {
      const size_t size =
          cursor_.blame([&] { return lookup<ScalarPack>(arg.value.pack)->write(room_at(offset)); });
      return std::max(size, ScalarPack::kWordSize);  // the size of the empty struct that it declares
    }
    case CUPOLA_ARG_STRUCT: return write_struct(arg, offset);
    case CUPOLA_ARG_GROUP: return write_array(arg, offset);
    default:
      cursor_.refuse(CUPOLA_ERROR_TYPE_MISMATCH, " is ", describe_arg(arg),
                     ", which has no type of its own; a struct's members must be typed");
  }
}

size_t StructWriter::write_struct(const cupola_arg& arg, size_t offset) {
  const size_t alignment = peek_alignment(arg, cursor_);
  size_t size = 0;
  cursor_.for_each_member(arg, [&](const cupola_arg& member) {
    size = align_up(size, peek_alignment(member, cursor_));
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
