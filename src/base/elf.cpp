#include "base/elf.h"

#include <elf.h>

#include "base/bytes.h"

namespace cupola {
namespace {

constexpr int kUnlinkedCudaObject = STT_LOPROC;  // the type of a variable in a relocatable cubin

template <class Entry>
std::vector<Entry> read_table(std::string_view image, uint64_t offset, uint64_t count, uint64_t entry_size,
                              std::string_view what) {
  if (count == 0) return {};
  if (entry_size != sizeof(Entry)) {
    fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is damaged: its ", what, " has entries of ", entry_size,
         " bytes");
  }
  const uint64_t size = checked_multiply(count, entry_size).value_or(UINT64_MAX);
  const std::string_view bytes = part_of(image, offset, size, what);
  std::vector<Entry> entries(count);
  std::memcpy(entries.data(), bytes.data(), bytes.size());
  return entries;
}

Elf64_Ehdr read_header(std::string_view image) {
  const auto header = read_at<Elf64_Ehdr>(image, 0, "ELF header");
  if (!is_elf(image) || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is not a 64-bit little-endian ELF file");
  }
  return header;
}

std::vector<Elf64_Shdr> read_sections(std::string_view image) {
  const Elf64_Ehdr header = read_header(image);
  uint64_t count = header.e_shnum;
  if (count == 0 && header.e_shoff != 0) {  // too many for the header's field
    count = read_at<Elf64_Shdr>(image, header.e_shoff, "section table").sh_size;
  }
  return read_table<Elf64_Shdr>(image, header.e_shoff, count, header.e_shentsize, "section table");
}

}  // namespace

bool is_elf(std::string_view image) { return image.starts_with(ELFMAG); }

uint16_t validate_elf(std::string_view image) {
  const Elf64_Ehdr header = read_header(image);
  const std::vector<Elf64_Shdr> sections = read_sections(image);
  const bool is_in_table = header.e_shstrndx == SHN_XINDEX && !sections.empty();
  const size_t names = is_in_table ? sections[0].sh_link : header.e_shstrndx;
  if (names != SHN_UNDEF && names >= sections.size()) {
    fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is damaged: its section names are in section ", names,
         ", but it has ", count_of(sections.size(), "section"));
  }
  for (const Elf64_Shdr& section : sections) {
    // Some of NVIDIA's own section types reserve device memory, and have a size but no bytes.
    const bool has_bytes = section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS &&
                           (section.sh_type < SHT_LOPROC || (section.sh_flags & SHF_WRITE) == 0);
    if (has_bytes) part_of(image, section.sh_offset, section.sh_size, "section");
  }
  for (const Elf64_Phdr& segment :
       read_table<Elf64_Phdr>(image, header.e_phoff, header.e_phnum, header.e_phentsize, "segment table")) {
    part_of(image, segment.p_offset, segment.p_filesz, "segment");
  }
  return header.e_machine;
}

std::vector<ElfSymbol> elf_symbols(std::string_view image) {
  std::vector<ElfSymbol> symbols;
  const std::vector<Elf64_Shdr> sections = read_sections(image);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB || table.sh_link >= sections.size()) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    const std::string_view names = part_of(image, strings.sh_offset, strings.sh_size, "string table");
    for (const Elf64_Sym& symbol : read_table<Elf64_Sym>(
             image, table.sh_offset, table.sh_size / sizeof(Elf64_Sym), table.sh_entsize, "symbol table")) {
      const int type = ELF64_ST_TYPE(symbol.st_info);
      if (type != STT_FUNC && type != STT_OBJECT && type != kUnlinkedCudaObject) continue;
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= names.size()) continue;
      const std::string_view rest = names.substr(symbol.st_name);
      symbols.push_back({rest.substr(0, rest.find('\0')), symbol.st_value, symbol.st_size,
                         type == STT_FUNC ? ElfSymbol::Kind::function : ElfSymbol::Kind::object,
                         symbol.st_other, static_cast<uint8_t>(ELF64_ST_BIND(symbol.st_info))});
    }
    break;  // a file has one symbol table
  }
  return symbols;
}

std::optional<uint64_t> elf_dynamic_value_offset(std::string_view image, int64_t tag) {
  for (const Elf64_Shdr& section : read_sections(image)) {
    if (section.sh_type != SHT_DYNAMIC) continue;
    const auto entries = read_table<Elf64_Dyn>(image, section.sh_offset, section.sh_size / sizeof(Elf64_Dyn),
                                               section.sh_entsize, "dynamic section");
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].d_tag == tag)
        return section.sh_offset + i * sizeof(Elf64_Dyn) + offsetof(Elf64_Dyn, d_un);
    }
  }
  return std::nullopt;
}

}  // namespace cupola
