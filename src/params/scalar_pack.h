#pragma once

#include <cupola/pack.h>

#include <array>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/handle_table.h"
#include "params/param.h"

namespace cupola {

// include/cupola/pack.h has the layout.
class ScalarPack {
 public:
  using Handle = cupola_pack;
  static constexpr HandleKind kHandleKind = HandleKind::pack;
  static constexpr size_t kWordSize = 8;

  void push(const cupola_arg& scalar);
  void push(Type type, std::span<const std::byte> bytes);
  void clear();

  size_t word_count() const;
  // Where the values of each type are. Most counts are 0.
  std::array<MemberRun, type_table::kRows.size()> layout() const;

  // Returns the length in bytes, and writes the pack only if it fits.
  size_t write(std::span<std::byte> destination) const;
  size_t finish(std::span<std::byte> destination);

  // Lives as long as the pack.
  const std::string& declaration(std::string_view name);

 private:
  // These three run under the lock.
  size_t size() const;
  void write_groups(std::byte* destination) const;
  void clear_groups();

  mutable std::mutex mutex_;
  std::array<std::vector<std::byte>, type_table::kRows.size()> groups_;
  std::set<std::string> declarations_;
};

}  // namespace cupola
