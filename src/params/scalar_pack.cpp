#include "params/scalar_pack.h"

#include <algorithm>

#include "base/error.h"
#include "params/arg.h"
#include "params/param.h"
#include "types/device_code.h"

namespace cupola {
namespace {

size_t padded(size_t size) { return align_up(size, ScalarPack::kWordSize); }

}  // namespace

void ScalarPack::push(const cupola_arg& scalar) {
  validate_arg(scalar);
  if (scalar.kind != CUPOLA_ARG_SCALAR) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "a pack holds typed scalars, but this is ", describe_arg(scalar));
  }
  push(Type(scalar.type), scalar_bytes(scalar));
}

void ScalarPack::push(Type type, std::span<const std::byte> bytes) {
  if (type.is_opaque()) fail(CUPOLA_ERROR_TYPE_MISMATCH, "a pack holds scalars, not ", type.name());
  if (type.is_complex())
    fail(CUPOLA_ERROR_TYPE_MISMATCH, "a pack holds no ", type.name(), "; push its two parts");
  type.count_in(bytes.size());

  const std::scoped_lock lock(mutex_);
  std::vector<std::byte>& group = groups_[static_cast<size_t>(type.id()) - 1];
  if (bytes.size() > kMaxParamBytes ||
      size() - padded(group.size()) + padded(group.size() + bytes.size()) > kMaxParamBytes) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "a pack of ", size(), " bytes cannot take ", bytes.size(),
         " more: a kernel's parameters may take at most ", kMaxParamBytes);
  }
  group.insert(group.end(), bytes.begin(), bytes.end());
}

void ScalarPack::clear() {
  const std::scoped_lock lock(mutex_);
  clear_groups();
}

size_t ScalarPack::word_count() const {
  const std::scoped_lock lock(mutex_);
  return size() / kWordSize;
}

std::array<MemberRun, type_table::kRows.size()> ScalarPack::layout() const {
  const std::scoped_lock lock(mutex_);
  std::array<MemberRun, type_table::kRows.size()> runs;
  for (size_t i = 0, offset = 0; i < groups_.size(); offset += padded(groups_[i++].size())) {
    const TypeRow& row = type_table::kRows.at(i);
    runs.at(i) = {.offset = offset, .count = groups_[i].size() / row.size, .type = row.id};
  }
  return runs;
}

size_t ScalarPack::write(std::span<std::byte> destination) const {
  const std::scoped_lock lock(mutex_);
  const size_t length = size();
  if (length <= destination.size()) write_groups(destination.data());
  return length;
}

size_t ScalarPack::finish(std::span<std::byte> destination) {
  const std::scoped_lock lock(mutex_);
  const size_t length = size();
  if (length > destination.size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "the pack takes ", length, " bytes, but the destination has room for ",
         destination.size());
  }
  write_groups(destination.data());
  clear_groups();
  return length;
}

const std::string& ScalarPack::declaration(std::string_view name) {
  if (!is_identifier(name))
    fail(CUPOLA_ERROR_INVALID_VALUE, quote(name), " is not a name that a struct can have");
  const std::scoped_lock lock(mutex_);
  std::string members;
  bool needs_header = false;
  for (size_t i = 0; i < groups_.size(); ++i) {
    if (groups_[i].empty()) continue;
    const Type type(type_table::kRows[i].id);
    needs_header |= needs_types_header(type);
    members += concat("  ", device_name(type), ' ', type.name(), type.id() == CUPOLA_BOOL ? "_[" : "[",
                      padded(groups_[i].size()) / type.size(), "];\n");
  }
  const std::string include = needs_header ? concat("#include <", kTypesHeaderName, ">\n") : "";
  return *declarations_
              .insert(concat(include, "struct alignas(", kWordSize, ") ", name, " {\n", members, "};\n"))
              .first;
}

size_t ScalarPack::size() const {
  size_t total = 0;
  for (const auto& group : groups_) total += padded(group.size());
  return total;
}

void ScalarPack::write_groups(std::byte* destination) const {
  for (const auto& group : groups_) {
    destination = std::ranges::copy(group, destination).out;
    destination = std::fill_n(destination, padded(group.size()) - group.size(), std::byte{0});
  }
}

void ScalarPack::clear_groups() {
  for (auto& group : groups_) group.clear();
}

}  // namespace cupola
