#pragma once

#include <optional>
#include <string>

#include "base/checked.h"
#include "types/table.h"

namespace cupola {

// A valid element type: a row of the table, or an opaque type, whose id holds its size and alignment.
class Type {
 public:
  static constexpr size_t kMaxAlignment = 256;

  explicit Type(cupola_type id) : id_(id) {
    if (id < 1 || id > std::ssize(type_table::kRows)) [[unlikely]] {
      require_opaque();
    }
  }
  static Type opaque(size_t size, size_t alignment);

  // By Cupola's name, NumPy's, CUDA's or C's.
  static std::optional<Type> find(std::string_view name);
  static Type parse(std::string_view name);

  cupola_type id() const { return id_; }
  bool operator==(const Type&) const = default;
  std::string name() const;

  bool is_opaque() const { return id_ >= kOpaqueBit; }
  // Not for an opaque type.
  const TypeRow& row() const { return type_table::kRows[static_cast<size_t>(id_) - 1]; }

  cupola_type_kind kind() const { return is_opaque() ? CUPOLA_KIND_OPAQUE : row().kind; }
  size_t size() const { return is_opaque() ? static_cast<size_t>(id_ & kSizeMask) : row().size; }
  size_t alignment() const {
    return is_opaque() ? size_t{1} << ((id_ - kOpaqueBit) >> kSizeBits) : row().size;
  }
  size_t packing() const { return !is_opaque() && row().unpacked != CUPOLA_TYPE_NONE ? 2 : 1; }

  bool is_complex() const { return id_ == CUPOLA_C64 || id_ == CUPOLA_C128; }
  // That of a complex number's parts. Any other type is its own.
  Type part() const { return is_complex() ? Type(id_ == CUPOLA_C64 ? CUPOLA_F32 : CUPOLA_F64) : *this; }
  // What a kernel sees: flex32 and tf32 are both `float`.
  cupola_type storage() const { return id_ == CUPOLA_FLEX32 || id_ == CUPOLA_TF32 ? CUPOLA_F32 : id_; }

  // Fails if that overflows, or ends inside a packed pair.
  uint64_t bytes_for(uint64_t count) const {
    const auto bytes = checked_multiply(packing() == 2 ? count / 2 : count, size());
    if (!bytes || !is_aligned(count, packing())) [[unlikely]] {
      refuse_count(count);
    }
    return *bytes;
  }
  // Fails unless `bytes` is a whole number of elements.
  uint64_t count_in(uint64_t bytes) const;

  // What `sort_key` takes: the sign's bit if there is one, and for a float the bits of infinity.
  uint64_t sign_bit() const {
    return kind() == CUPOLA_KIND_SIGNED || kind() == CUPOLA_KIND_FLOAT ? uint64_t{1} << (8 * size() - 1) : 0;
  }
  uint64_t infinity_bits() const {
    return kind() == CUPOLA_KIND_FLOAT ? sign_bit() - (uint64_t{1} << row().format.mantissa_bits) : 0;
  }

  cupola_type_info info() const;

 private:
  static constexpr int kSizeBits = 24;
  static constexpr cupola_type kSizeMask = (1 << kSizeBits) - 1;
  static constexpr cupola_type kOpaqueBit = 1 << 30;

  void require_opaque() const;
  [[noreturn]] void refuse_count(uint64_t count) const;

  cupola_type id_;
};

}  // namespace cupola
