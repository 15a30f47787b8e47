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

TEST(IncludeScan, FindsAHeaderAfterADigraphOrRareBlanks) {
  EXPECT_THAT(names_in("%:include <a>\n#include\f\v<b>\n#if __has_include /* x */ (<c>)\n"),
              ElementsAre("<a", "<b", "<c"));
}

TEST(IncludeScan, MissesNoHeaderHoweverFarApartTheDirectiveIsSpread) {
  for (const size_t width : {250, 254, 255, 256, 4090, 5000}) {
    for (const std::string& gap : {std::string(width, ' '), "/*" + std::string(width, '\n') + "*/"}) {
      EXPECT_THAT(names_in("\n#" + gap + "include <a>\n"), ElementsAre("<a"));
      for (const std::string& text :
           {"#include" + gap + "<header.h>\n", "#if __has_include" + gap + "(<header.h>)\n"})
        EXPECT_TRUE(scan_includes(text).has_computed_name || names_in(text).size() == 1) << width;
    }
  }
}

}  // namespace
}  // namespace cupola::test
