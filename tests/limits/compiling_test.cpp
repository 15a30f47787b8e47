#include "limits/capped.h"

namespace cupola::test {
namespace {

using CompileLimits = Capped;

constexpr size_t kSourceLimit = 64 * kMebibyte;
constexpr const char* kKernel = "__global__ void k() {}\n";

std::string comment_of_size(size_t size) { return "/*" + std::string(size - 5, ' ') + "*/\n"; }

// Includes each of `count` numbered headers, where the compiler does not look.
std::string unused_includes(size_t count) {
  std::string text = "#if 0\n";
  for (size_t i = 0; i < count; ++i) text += "#include <" + std::to_string(i) + ".h>\n";
  return text + "#endif\n" + kKernel;
}

// Declares T0 to T<levels>, each from the one before: `step` with that for each @.
std::string type_chain(const std::string& step, int levels) {
  std::string text = "using T0 = int;\n";
  for (int level = 1; level <= levels; ++level) {
    text += "using T" + std::to_string(level) + " = ";
    for (const char c : step) text += c == '@' ? "T" + std::to_string(level - 1) : std::string(1, c);
    text += ";\n";
  }
  return text;
}

TEST_F(CompileLimits, ASourceMayHave64MiB) {
  within_caps([&] {
    const std::string source = kKernel + comment_of_size(kSourceLimit - std::string_view(kKernel).size());
    EXPECT_THAT(compile(source).kernel_names(), ElementsAre("k"));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "67108864 bytes", compile(source + ' '));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "big.h", compile(kKernel, {.headers = {{"big.h", source + ' '}}}));
  });
}

TEST_F(CompileLimits, AHugeOrEndlessFileIsNotReadToItsEnd) {
  within_caps([&] {
    const std::string huge = save_zeros(new_folder() + "/huge", 4 * kMemoryCap);
    EXPECT_REFUSED(LIMIT_EXCEEDED, "67108864 bytes", Module::compile_file(context, huge));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "67108864 bytes", Module::compile_file(context, "/dev/zero"));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "1073741824 bytes", Module::load_file(context, huge));
  });
}

TEST_F(CompileLimits, OptionsThatShareOneTextAreCountedInFull) {
  within_caps([&] {
    constexpr size_t kCount = 65536;
    const std::string text = "-DX=" + std::string(kMebibyte, '1');
    const std::vector<const char*> flags(kCount, text.c_str());
    std::vector<std::string> names;
    std::vector<cupola_header> headers;
    for (size_t i = 0; i < kCount; ++i) names.push_back(std::to_string(i));
    for (const std::string& name : names) headers.push_back({name.c_str(), text.c_str()});

    const auto with = [&](cupola_compile_options options) {
      options.struct_size = sizeof options;
      cupola_module module = nullptr;
      return cupola_module_compile(context.get(), kKernel, &options, &module);
    };
    EXPECT_REFUSED(LIMIT_EXCEEDED, "flags are past the limit of 67108864 bytes in all",
                   with({.flags = flags.data(), .flag_count = kCount}));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "headers are past the limit of 268435456 bytes in all",
                   with({.headers = headers.data(), .header_count = kCount}));
  });
}

TEST_F(CompileLimits, AListOfOptionsMayHave65536Entries) {
  within_caps([&] {
    CompileOptions options{.flags = std::vector<std::string>(65536, "-DX")};
    EXPECT_OK(compile(kKernel, options));
    options.flags.emplace_back("-DX");
    EXPECT_REFUSED(LIMIT_EXCEEDED, "65537 flags", compile(kKernel, options));
  });
}

TEST_F(CompileLimits, ANameInTheOptionsMayHave4096Bytes) {
  within_caps([&] {
    const std::string name(4097, 'n');
    EXPECT_OK(compile(kKernel, {.types = {{name.substr(1), CUPOLA_F32}}}));
    for (const CompileOptions& options : std::vector<CompileOptions>{
             {.name = name},
             {.flags = {"-include", name}},
             {.instantiations = {repeated("k<", 100'000) + "int" + repeated(">", 100'000)}},
             {.types = {{name, CUPOLA_F32}}},
             {.include_paths = {name}},
             {.headers = {{name, ""}}}}) {
      EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 4096 bytes", compile(kKernel, options));
    }
  });
}

TEST_F(CompileLimits, ASourceMayInclude16384Files) {
  within_caps([&] {
    const std::string folder = new_folder();
    for (int i = 0; i <= 16384; ++i) save(folder + '/' + std::to_string(i) + ".h", "");
    EXPECT_OK(compile(unused_includes(16384), {.include_paths = {folder}}));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "more than 16384 files",
                   compile(unused_includes(16385), {.include_paths = {folder}}));
  });
}

TEST_F(CompileLimits, IncludedFilesMayHave256MiBInAll) {
  within_caps([&] {
    const std::string folder = new_folder();
    for (int i = 0; i < 200; ++i) save_zeros(folder + '/' + std::to_string(i) + ".h", 32 * kMebibyte);
    EXPECT_REFUSED(LIMIT_EXCEEDED, "268435456 bytes in all",
                   compile(unused_includes(200), {.include_paths = {folder}}));
  });
}

TEST_F(CompileLimits, TheSearchForHeadersDoesNotTryEachOfManyNamesInEachOfManyFolders) {
  within_caps([&] {
    const std::string folder = new_folder() + '/';
    CompileOptions options;
    for (int i = 0; i < 50'000; ++i) options.include_paths.push_back(folder + std::to_string(i));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "more than 1048576 places", compile(unused_includes(50'000), options));
  });
}

TEST_F(CompileLimits, AHeaderThatIncludesItselfTwiceIsACompileError) {
  within_caps([&] {
    const std::string include = "#include <loop.h>\n";
    EXPECT_REFUSED(COMPILE, "loop.h", compile(include, {.headers = {{"loop.h", include + include}}}));
  });
}

TEST_F(CompileLimits, KeywordsThatNestOrRepeatWithoutEndAreRefusedOnTheHost) {
  within_caps([&] {
    if (context.device().backend != CUPOLA_BACKEND_HOST) context = Context("host");
    for (const char* part :
         {"__global__ ", "__shared__ a, ", "asm(", "asm ", "k<<<", "__device__ int a = b < c, "}) {
      EXPECT_REFUSED(LIMIT_EXCEEDED, "steps for each byte",
                     compile("namespace n { " + repeated(part, 100'000) + "; } void f() {" +
                             repeated(part, 100'000) + ";}"))
          << part;
    }
  });
}

// Such a name has 2^levels parts, in a symbol of a few hundred bytes.
TEST_F(CompileLimits, AKernelWhoseParameterTypeDoublesAtEachLevelIsCheckedAndRuns) {
  within_caps([&] {
    const Kernel kernel = compile("template <class, class> struct Pair {};\n" + type_chain("Pair<@, @>", 40) +
                                  R"(extern "C" __global__ void k(T40*, int* out) { *out = 7; })")
                              .kernel("k");
    Buffer<int> out(stream, 1);
    launch(kernel, {stream, 1, 1}, nullptr, out);
    EXPECT_THAT(download(stream, out), ElementsAre(7));
    EXPECT_REFUSED(TYPE_MISMATCH, "argument 2", launch(kernel, {stream, 1, 1}, nullptr, 1.0));
  });
}

TEST_F(CompileLimits, AKernelWhoseNameNestsTooDeepToReadIsListedByItsSymbol) {
  within_caps([&] {
    const Module module = compile("template <class> struct Box {};\n" + type_chain("Box<@>", 400) +
                                  "__global__ void k(T400*, int* out) { *out = 7; }");
    const std::string name = module.kernel_names().at(0);
    EXPECT_THAT(name, testing::StartsWith("_Z1kP3BoxI"));
    EXPECT_EQ(module.kernel(name).signature().info().size, 16);
  });
}

}  // namespace
}  // namespace cupola::test
