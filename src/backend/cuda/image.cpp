#include "backend/cuda/image.h"

#include <elf.h>

#include "base/bytes.h"
#include "base/elf.h"

namespace cupola::cuda {
namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t body_size;
};

struct FatbinEntry {
  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t body_size;
};

constexpr std::string_view kFatbinMagic = "\x50\xed\x55\xba";

void validate_fatbin(std::string_view image) {
  const auto header = read_at<FatbinHeader>(image, 0, "fatbin header");
  std::string_view rest = part_of(image, header.header_size, header.body_size, "fatbin body");
  if (header.header_size < sizeof header || rest.empty()) {
    fail(CUPOLA_ERROR_INVALID_BINARY, "the fatbin is damaged: it has no entries");
  }
  while (!rest.empty()) {
    const auto entry = read_at<FatbinEntry>(rest, 0, "fatbin entry");
    if (entry.header_size < sizeof entry) {
      fail(CUPOLA_ERROR_INVALID_BINARY, "the fatbin is damaged: an entry's header is too short");
    }
    part_of(rest, entry.header_size, entry.body_size, "fatbin entry");
    rest.remove_prefix(entry.header_size + entry.body_size);
  }
}

std::string_view ptx_text(std::string_view image) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (image.starts_with(kByteOrderMark)) image.remove_prefix(kByteOrderMark.size());
  while (image.ends_with('\0')) image.remove_suffix(1);
  // Without its mark, the driver would take it for a binary that nothing has checked.
  const bool is_binary =
      is_elf(image) || image.starts_with(kFatbinMagic) || image.find('\0') != std::string_view::npos;
  if (is_binary || image.find(".version") == std::string_view::npos) {
    const bool is_source = image.find("__global__") != std::string_view::npos;
    fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is not PTX, a cubin or a fatbin, or is truncated",
         is_source ? "; it looks like source, which needs compiling" : "");
  }
  return image;
}

}  // namespace

std::string checked_image(std::string_view image) {
  if (is_elf(image)) {
    if (validate_elf(image) != EM_CUDA) fail(CUPOLA_ERROR_INVALID_BINARY, "the ELF file is not a cubin");
  } else if (image.starts_with(kFatbinMagic)) {
    validate_fatbin(image);
  } else {
    image = ptx_text(image);
  }
  return std::string(image);
}

}  // namespace cupola::cuda
