// Slips that the fuzz targets are there to catch, in what a compile reads and gives.
#include <elf.h>

#include "backend/cuda/image.h"
#include "base/error.h"
#include "compile/cache_entry.h"
#include "compile/flags.h"
#include "compile/options.h"
#include "support/support.h"

namespace cupola::test {
namespace {

ParsedFlags parsed(const std::vector<std::string_view>& words) { return parse_flags(words); }

TEST(Flags, MeanTheSameAfterOneDashOrTwo) {
  EXPECT_REFUSED(UNSUPPORTED, "--device-c", parsed({"-device-c"}));
  EXPECT_THAT(parsed({"-include-path=a"}).include_paths, ElementsAre("a"));
  EXPECT_THAT(parsed({"-define-macro", "N=1"}).macros, HasSubstr("#define N 1\n"));
}

TEST(Flags, StayOnOneLine) {
  EXPECT_REFUSED(INVALID_VALUE, "on one line", parsed({"-Xptxas", "-v\n-O0"}));
  EXPECT_REFUSED(INVALID_VALUE, "on one line", parsed({"-DF(\\="}));
}

TEST(Instantiation, CannotSpellABraceOrADirectiveAnotherWay) {
  for (const char* name : {"k<[]<%%>>", "k<1>%:", "k<[]?\?<?\?>>"}) {
    EXPECT_REFUSED(INVALID_VALUE, "not the name of a kernel's instantiation",
                   job_from_source("", {.instantiations = &name, .instantiation_count = 1}, {}));
  }
}

TEST(CacheEntry, WithBytesLeftOverIsIgnored) {
  const auto with_tail = [](std::string_view tail) {
    const std::string entry = encode_entry({1, 2}, {});
    const std::string body = concat(entry.substr(48), tail);
    FieldWriter checksum;
    for (const uint64_t word : digest_of(body)) checksum.add(word);
    return decode_entry({1, 2}, concat(entry.substr(0, 32), checksum.bytes(), body));
  };
  EXPECT_TRUE(with_tail(""));
  EXPECT_FALSE(with_tail("x"));
}

TEST(Image, OfPtxCannotTurnIntoABinaryByLosingItsByteOrderMark) {
  EXPECT_EQ(cuda::checked_image("\xef\xbb\xbf.version 8.0"), ".version 8.0");
  for (const char* magic : {ELFMAG, "\x50\xed\x55\xba"})
    EXPECT_REFUSED(INVALID_BINARY, "not PTX", cuda::checked_image(concat("\xef\xbb\xbf", magic, ".version")));
}

TEST(Image, OfACubinHasItsSectionNamesInASectionOfItsOwn) {
  Elf64_Ehdr header{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB}, .e_machine = EM_CUDA};
  const std::string_view image(reinterpret_cast<const char*>(&header), sizeof header);
  EXPECT_OK(cuda::checked_image(image));
  header.e_shstrndx = 1;
  EXPECT_REFUSED(INVALID_BINARY, "in section 1, but it has 0 sections", cuda::checked_image(image));
}

}  // namespace
}  // namespace cupola::test
