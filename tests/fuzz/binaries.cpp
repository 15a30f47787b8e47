// ELF files, cubins, fatbins and PTX. The driver is given no size, so an image that passes must not point
// outside itself.
#include <elf.h>

#include <cstring>

#include "backend/cuda/image.h"
#include "base/elf.h"
#include "property.h"

namespace cupola::fuzz {
namespace {

using Wide = unsigned __int128;  // in which no sum of offsets wraps round

template <class T>
T read(std::string_view image, Wide offset) {
  require(offset + sizeof(T) <= image.size(), "each header lies within the image");
  T value{};
  std::memcpy(&value, image.data() + static_cast<size_t>(offset), sizeof value);
  return value;
}

void check_cubin(std::string_view image) {
  const auto header = read<Elf64_Ehdr>(image, 0);
  require(header.e_machine == EM_CUDA, "a cubin is for a GPU");
  const bool count_is_in_table = header.e_shnum == 0 && header.e_shoff != 0;
  const uint64_t sections =
      count_is_in_table ? read<Elf64_Shdr>(image, header.e_shoff).sh_size : header.e_shnum;
  for (Wide i = 0; i < sections; ++i) {
    const auto section = read<Elf64_Shdr>(image, header.e_shoff + i * header.e_shentsize);
    if (section.sh_type == SHT_NULL || section.sh_type == SHT_NOBITS || section.sh_type >= SHT_LOPROC)
      continue;
    require(Wide{section.sh_offset} + section.sh_size <= image.size(), "each section lies within the image");
  }
  for (Wide i = 0; i < header.e_phnum; ++i) {
    const auto segment = read<Elf64_Phdr>(image, header.e_phoff + i * header.e_phentsize);
    require(Wide{segment.p_offset} + segment.p_filesz <= image.size(), "each segment lies within the image");
  }
  const uint64_t names =
      header.e_shstrndx == SHN_XINDEX ? read<Elf64_Shdr>(image, header.e_shoff).sh_link : header.e_shstrndx;
  require(names == SHN_UNDEF || names < sections, "the sections' names are in one of the sections");
}

void check_fatbin(std::string_view image) {
  Wide at = read<uint16_t>(image, 6);
  const Wide end = at + read<uint64_t>(image, 8);
  require(at < end && end <= image.size(), "a fatbin's body lies within the image");
  while (at < end) at += Wide{read<uint32_t>(image, at + 4)} + read<uint64_t>(image, at + 8);
  require(at == end, "a fatbin's entries fill its body");
  require(!attempt([&] { return cuda::checked_image(image.substr(0, static_cast<size_t>(end) - 1)); }),
          "a truncated fatbin is refused");
}

}  // namespace

void check(std::string_view input) {
  if (const auto symbols = attempt([&] { return elf_symbols(input); })) {
    require(symbols->size() <= input.size() / sizeof(Elf64_Sym), "each symbol takes room in the image");
    for (const ElfSymbol& symbol : *symbols) {
      require(lies_within(symbol.name, input), "a symbol's name lies within the image");
    }
  }

  const auto image = attempt([&] { return cuda::checked_image(input); });
  if (!image) return;
  if (input.starts_with(ELFMAG)) {
    check_cubin(*image);
  } else if (input.starts_with("\x50\xed\x55\xba")) {
    check_fatbin(*image);
  } else {
    require(std::strlen(image->c_str()) == image->size() && input.find(*image) != std::string_view::npos,
            "the driver reads all of PTX's text");
    require(!image->starts_with(ELFMAG) && !image->starts_with("\x50\xed\x55\xba"),
            "the driver does not take unchecked text for a binary");
  }
}

}  // namespace cupola::fuzz
