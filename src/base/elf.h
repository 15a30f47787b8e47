// Just enough of 64-bit ELF for cubins and for the host's modules. Any bytes are safe to pass.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cupola {

struct ElfSymbol {
  enum class Kind : uint8_t { function, object };

  std::string_view name;
  uint64_t value;
  uint64_t size;
  Kind kind;
  uint8_t other;
  uint8_t binding;  // STB_LOCAL, STB_GLOBAL or STB_WEAK
};

bool is_elf(std::string_view image);

// Fails unless every table, section and segment lies within `image`. Returns the header's e_machine.
uint16_t validate_elf(std::string_view image);

// The functions and objects that it defines, local ones included. Their names point into `image`.
std::vector<ElfSymbol> elf_symbols(std::string_view image);

// Where in the file a shared object keeps the value of this DT_ tag.
std::optional<uint64_t> elf_dynamic_value_offset(std::string_view image, int64_t tag);

}  // namespace cupola
