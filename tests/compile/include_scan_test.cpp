#include "compile/include_scan.h"

#include "support/support.h"

namespace cupola::test {
namespace {

std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  for (const IncludeScan::Name& name : scan_includes(text).names)
    names.push_back((name.quoted ? "\"" : "<") + name.text);
  return names;
}

TEST(IncludeScan, FindsAHeaderHoweverItsDirectiveIsSpelled) {
  EXPECT_THAT(
      names_in(
          "#include <a>\n  #\tinclude\"b c.h\"\n#inc\\\nlude <c>\n/* x */ # /* y */ include /* z */ <d>\n"
          "#include_next <e>\n#if defined(X) && __has_include ( \"f\" )\n"),
      ElementsAre("<a", "\"b c.h", "<c", "<d", "<e", "\"f"));
}

TEST(IncludeScan, TellsAComputedNameFromTheWordElsewhere) {
  EXPECT_TRUE(scan_includes("#include NAME\n").has_computed_name);
  EXPECT_TRUE(scan_includes("#if __has_include(NAME)\n").has_computed_name);
  EXPECT_FALSE(scan_includes("#ifdef __has_include\nint include; // include this\n#define include_it 1\n")
                   .has_computed_name);
}

}  // namespace
}  // namespace cupola::test
