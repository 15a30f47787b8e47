#include "backend/host/entry_table.h"

#include <algorithm>
#include <array>

#include "backend/host/assembly.h"
#include "backend/host/translate.h"
#include "base/text.h"
#include "params/cpp_names.h"

namespace cupola::host {
namespace {

constexpr std::string_view kTableStart = ".Lcupola_table:\n";
constexpr std::string_view kNextTable = ".Lcupola_next_table";

std::string address_word(std::string_view symbol) {
  return symbol.empty() ? "\t.quad 0\n" : concat("\t.quad \"", symbol, "\"\n");
}

// Whether the first function of this list is one by which g++ or Clang opens or writes gcov's counts.
bool is_for_coverage(std::string_view section) {
  const std::string_view first = section.substr(std::min(section.find("\t.quad\t"), section.size()));
  return std::ranges::any_of(
      std::array{"\t.quad\t_sub_I_00100_", "\t.quad\t_sub_D_00100_", "\t.quad\t__llvm_gcov_init"},
      [&](const char* start) { return first.starts_with(start); });
}

}  // namespace

std::string with_entry_table(std::string_view assembly, std::span<const std::string> absent) {
  std::string text;
  size_t copied = 0;
  for (size_t at = 0; (at = assembly.find("\t.section\t.", at)) != std::string_view::npos; ++at) {
    const std::string_view name = assembly.substr(at + std::string_view("\t.section\t").size());
    if (!name.starts_with(".init_array") && !name.starts_with(".fini_array")) continue;
    if (is_for_coverage(name)) continue;
    text.append(assembly.substr(copied, at - copied)).append("\t.section\t.data.cupola_unused,\"aw\"");
    copied = assembly.find('\n', at);
  }
  text.append(assembly.substr(copied));

  text += concat("\t.section\t.data.rel.ro.cupola_host_entries,\"aw\"\n\t.balign 8\n", kTableStart);
  for (const std::string_view entry : labels_with(assembly, kEntryVariable))
    text += address_word(entry) + address_word(enclosing_function(entry, kEntryVariable));
  text += concat(address_word(""), "\t.quad ", kNextTable, '\n');
  // The loader finds these in the symbol table, but the linker would drop them.
  for (const std::string_view bounds : labels_with(assembly, kLaunchBoundsVariable))
    text += address_word(bounds);
  for (const std::string_view array : labels_with(assembly, kSharedArrayVariable))
    text += address_word(array);
  for (const std::string& symbol : absent) text += concat("\t.weak ", symbol, "\n\t.hidden ", symbol, '\n');
  return text;
}

std::string as_unit(std::string_view assembly, size_t index, size_t count) {
  const auto name_of = [](size_t unit) {
    return concat("cupola_host_entries", unit == 0 ? "" : concat('.', unit));
  };
  const size_t start = assembly.rfind(kTableStart);
  // Weak, as address_spaces.cuh declares it.
  return concat(
      assembly.substr(0, start), "\t.weak ", name_of(index), '\n', name_of(index), ":\n",
      replace_all(assembly.substr(start), kNextTable, index + 1 < count ? name_of(index + 1) : "0"));
}

}  // namespace cupola::host
