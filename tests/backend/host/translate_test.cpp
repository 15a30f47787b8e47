#include "backend/host/translate.h"

#include <algorithm>

#include "base/text.h"
#include "support/support.h"

namespace cupola::test {
namespace {

TEST(Translation, KeepsEachLineWhereItWasAroundTextThatSpansLines) {
  for (const std::string_view source :
       {"void f() { asm(R\"(mov\nadd)\"); }\nlast", "void f() { asm(R\"(trap;\ntrap;)\"); }\nlast",
        "void f() { k<<<'\n>>>(); }\nlast", "__global__ void k(int n = sizeof R\"(\n)\") {}\nlast"}) {
    const std::string translated = host::translate_device_code(source).text;
    EXPECT_NE(translated, source);
    EXPECT_EQ(std::ranges::count(translated, '\n'), 2) << translated;
  }
}

TEST(Translation, SaysWhatItCannotRunInAnAsmStatement) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"("mov.u32 %0, 1; tex.1d.v4.s32.s32 %0, [%0];" : "=r"(x))",
       "the PTX instruction tex.1d.v4.s32.s32\\"},
      {R"("add.cc.cc.u32 %0, 1, 2;" : "=r"(x))", "the PTX instruction add.cc.cc.u32\\"},
      {R"("bar.sync 1, 64, 2;")", "the PTX instruction bar.sync, with these operands,"},
      {R"("ld.v4.u32 {%0, %0}, [0];" : "=r"(x))", "ld.v4.u32, with these operands,"},
      {R"("mov.u32 %0, %%smid;" : "=r"(x))", "PTX that uses %smid,"},
      {R"("mov.u32 %0, %1;" : "=r"(x))", "PTX that uses %1,"},
      {R"("{ .reg .u32 t; } mov.u32 t, 1;")", "PTX that uses t,"},
      {R"("bra nowhere;")", "PTX that uses nowhere,"},
      {R"("{ .reg .b128 t; mov.b64 t, 1; }")", "a PTX register of type .b128"},
      {R"(".shared .u32 t;")", "the PTX directive .shared"},
      {R"("mov.u32 %0," : "=r"(x))", "PTX that is unfinished"},
      {R"("tex.1d.v4.f32.s32 {%0, %0, %0, %0}, [%0, {%0}];" : "+r"(x))",
       "the PTX instruction tex.1d.v4.f32.s32"},
      {R"("mov.u32 %0, \"1;" : "=r"(x))", "PTX with an unexpected `?`"},
      {R"("mov.b64 %0, 1;" : "=q"(x))", "PTX with the constraint `=q`"},
      {R"("mov.u32 %[x], 1;" : [x] "=r"(x))", "an asm statement of this form"},
  };
  for (const auto& [statement, words] : cases) {
    const host::DeviceCode code = host::translate_device_code(concat("void f() { asm(", statement, "); }"));
    EXPECT_THAT(code.text, testing::AllOf(HasSubstr("cupola refuses: "), HasSubstr(std::string(words))));
    EXPECT_FALSE(code.runs_ptx) << statement;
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
