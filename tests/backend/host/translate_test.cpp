#include "backend/host/translate.h"

#include <algorithm>

#include "base/text.h"
#include "support/support.h"

namespace cupola::test {
namespace {

TEST(Translation, KeepsEachLineWhereItWasAroundTextThatSpansLines) {
  for (const std::string_view source :
       {"void f() { asm(R\"(mov\nadd)\"); }\nlast", "void f() { k<<<'\n>>>(); }\nlast",
        "__global__ void k(int n = sizeof R\"(\n)\") {}\nlast"}) {
    const std::string translated = host::translate_device_code(source).text;
    EXPECT_NE(translated, source);
    EXPECT_EQ(std::ranges::count(translated, '\n'), 2) << translated;
  }
}

TEST(Translation, KnowsANamespaceHoweverItIsOpened) {
  const auto is_repeated = [](std::string_view first, std::string_view second) {
    constexpr std::string_view kDeclaration = " extern __shared__ int s[]; } }";
    return host::translate_device_code(concat(first, kDeclaration, second, kDeclaration))
               .text.find("cupola_repeated") != std::string::npos;
  };
  EXPECT_TRUE(is_repeated("namespace a { namespace b {", "extern \"C\" { namespace a :: b {"));
  EXPECT_FALSE(is_repeated("namespace a { namespace b {", "namespace b { namespace a {"));
  EXPECT_FALSE(is_repeated("namespace a { namespace {", "extern \"C\" { namespace a {"));
}

TEST(Translation, TakesALongListOfVariablesInItsStride) {
  std::string source = "__constant__ int first";
  for (int i = 0; i < 10'000; ++i) source += concat(", v", i);
  EXPECT_THAT(host::translate_device_code(source + ';').text, HasSubstr("variable_entry(&v9999,"));
}

}  // namespace
}  // namespace cupola::test
