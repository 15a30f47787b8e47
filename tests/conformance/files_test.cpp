// Source files, their headers, and the cache that must notice when any of them changes.
#include <filesystem>
#include <thread>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

class Files : public OnDevice {
 protected:
  int answer_of(const Module& module) const {
    auto out = zeros<int>(1);
    launch(module.kernel("answer"), {stream, 1, 1}, out);
    return read(out)[0];
  }
  int answer_in(const std::string& path, const CompileOptions& options = {}) const {
    return answer_of(Module::compile_file(context, path, options));
  }
  std::pair<int, int> compiles_and_hits() const {
    return {context.stats().compiles, context.stats().cache_hits};
  }

  // The folder's name keeps one test's source out of another's cache.
  std::string answering(const std::string& expression) const {
    return "// " + folder + "\n__global__ void answer(int* out) { *out = " + expression + "; }";
  }

  const std::string folder = new_folder() + "/with space";
};
using Cache = Files;

std::string widen(std::string_view ascii, bool big_endian) {
  std::string wide;
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST_F(Files, AreReadAsAnyEditorSavesThem) {
  const std::string bom = "\xef\xbb\xbf";
  save(folder + "/bom.h", bom + "#pragma once\r\n#include \"deep/wide.h\"\r\n#define A \\\r\n  1");
  save(folder + "/deep/wide.h", "\xff\xfe" + widen("#include \"../plain.h\"\r\n#define B 20\r\n", false));
  save(folder + "/plain.h", "// caf\xe9\n#define C 300");
  const std::string text = "#include \"bom.h\"\r\n#include <bom.h>\r\n" + answering("A + B + C");
  EXPECT_EQ(answer_in(save(folder + "/utf8.cu", bom + "// \xe6\xa0\xb8\r\n" + text + " // no final newline")),
            321);
  EXPECT_EQ(answer_in(save(folder + "/be.cu", "\xfe\xff" + widen(text, true))), 321);
  EXPECT_REFUSED(INVALID_VALUE, "byte-order mark",
                 answer_in(save(folder + "/unmarked.cu", widen(text, false))));
  EXPECT_EQ(answer_of(compile(bom + "#include <m.h>\r" + answering("M"),
                              {.headers = {{"m.h", bom + "#define M 5"}}})),
            5);

  save(folder + "/broken.h", bom + "\r\n\r\nint broken(;\r\n");
  EXPECT_REFUSED(COMPILE, "\n" + folder + (on_gpu() ? "/broken.h(3)" : "/broken.h:3:"),
                 answer_in(save(folder + "/b.cu", "#include \"broken.h\"")));
}

TEST_F(Files, ThatCannotBeReadAreRefusedByName) {
  EXPECT_REFUSED(NOT_FOUND, "missing.cu\": No such file or directory", answer_in(folder + "/missing.cu"));
  EXPECT_REFUSED(INVALID_VALUE, "is not text: it has a zero byte on line 2",
                 answer_in(save(folder + "/zero.cu", {"//\n\0x", 5})));
  EXPECT_REFUSED(INVALID_VALUE, "starts as UTF-16, but is not valid",
                 answer_in(save(folder + "/half.cu", "\xff\xfe/")));
  EXPECT_REFUSED(SYSTEM, "Is a directory", answer_in(folder));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "larger than the limit", answer_in("/dev/zero"));
  EXPECT_REFUSED(COMPILE, "absent.h", compile("#include \"absent.h\""));
}

TEST_F(Files, FindHeadersInMemoryThenInTheIncludePathsInOrder) {
  save(folder + "/first/a.h", "#define A 1");
  save(folder + "/first/b.h", "#define B 10");
  save(folder + "/second/b.h", "#define B 20");
  save(folder + "/second/stdint.h", "#define C 100");
  save(folder + "/pre.h", "#define D 1000");
  const CompileOptions options{
      .flags = {"-I", folder + "/second", "-include", folder + "/pre.h"},
      .include_paths = {folder + "/first"},
      .headers = {{"a.h", "#include \"sub/inner.h\""}, {"sub/inner.h", "#define A 2"}}};
  EXPECT_EQ(
      answer_of(compile(
          "#include \"a.h\"\n#include <b.h>\n#include \"stdint.h\"\n" + answering("A + B + C + D"), options)),
      1112);
}

TEST_F(Cache, CompilesOneSourceOnce) {
  EXPECT_EQ(answer_of(compile(answering("1"))), 1);
  EXPECT_EQ(answer_of(compile(answering("1"))), 1);
  EXPECT_EQ(compiles_and_hits(), std::pair(1, 1));
}

TEST_F(Cache, NoticesEachOption) {
  const std::string source = "#include <h.h>\n" + answering("N + H + sizeof(T)");
  CompileOptions options{
      .flags = {"-DN=10"}, .types = {{"T", CUPOLA_I8}}, .headers = {{"h.h", "#define H 100"}}};
  EXPECT_EQ(answer_of(compile(source, options)), 111);
  options.flags = {"-DN=20"};
  EXPECT_EQ(answer_of(compile(source, options)), 121);
  options.types[0].type = CUPOLA_I32;
  EXPECT_EQ(answer_of(compile(source, options)), 124);
  options.headers[0].text = "#define H 200";
  EXPECT_EQ(answer_of(compile(source, options)), 224);
  options.flags.emplace_back("--fmad=false");
  EXPECT_EQ(answer_of(compile(source, options)), 224);
  EXPECT_EQ(compiles_and_hits(), std::pair(5, 0));
}

TEST_F(Cache, NoticesAHeaderThatChangesAppearsOrIsShadowed) {
  const CompileOptions options{.include_paths = {folder + "/near", folder + "/far"}};
  const std::string path =
      save(folder + "/main.cu",
           "#include <outer.h>\n#if __has_include(\"maybe.h\")\n#define M 100\n#else\n#define M 0\n#endif\n" +
               answering("V + M"));
  save(folder + "/far/outer.h", "#  include \"deep/inner.h\"");
  const std::string inner = save(folder + "/far/deep/inner.h", "#define V 1");
  EXPECT_EQ(answer_in(path, options), 1);

  const auto saved = std::filesystem::last_write_time(inner);
  std::filesystem::last_write_time(save(inner, "#define V 2"), saved);
  EXPECT_EQ(answer_in(path, options), 2) << "with its size and time unchanged";
  save(folder + "/near/outer.h", "#define V 3");
  EXPECT_EQ(answer_in(path, options), 3);
  save(folder + "/maybe.h", "");
  EXPECT_EQ(answer_in(path, options), 103);
  EXPECT_EQ(answer_in(path, options), 103);
  EXPECT_EQ(compiles_and_hits(), std::pair(4, 1));
}

TEST_F(Cache, IsNeverStaleForAHeaderThatAMacroNames) {
  const std::string path =
      save(folder + "/main.cu", "#define NAME \"v.h\"\n#include NAME\n" + answering("V"));
  for (const int value : {1, 2}) {
    save(folder + "/v.h", "#define V " + std::to_string(value));
    EXPECT_EQ(answer_in(path), value);
  }
}

TEST_F(Cache, ServesANewProcessWithoutLoadingACompiler) {
  const std::string source =
      "__device__ short seen; template <class T> __global__ void answer(T* out) { *out = 77 + seen; }";
  const CompileOptions options{.instantiations = {"answer<int>"}};
  EXPECT_EQ(answer_of(compile(source, options)), 77);
  in_new_process([&] {
    EXPECT_EQ(compiles_and_hits(), std::pair(0, 1));
    EXPECT_THAT(contents_of("/proc/self/maps"), Not(HasSubstr("libnvrtc")));
    EXPECT_THAT(read(compile(source, options).variable<short>("seen")), ElementsAre(0));
  });
}

TEST_F(Cache, CostsOnlySpeedWhenItsFolderCannotBeUsed) {
  const ScopedVariable place("CUPOLA_CACHE_DIR", save(folder + "/a file", "") + "/cache");
  EXPECT_EQ(answer_of(compile(answering("4"))), 4);
  const ScopedVariable size("CUPOLA_CACHE_SIZE", "lots");
  EXPECT_REFUSED(INVALID_VALUE, "CUPOLA_CACHE_SIZE is \"lots\"", compile(answering("4")));
}

TEST_F(Cache, KeepsCompilesThatRunAtOnceApart) {
  const std::string scratch = new_folder();
  const ScopedVariable temporary("TMPDIR", scratch);
  std::vector<Module> modules(4);
  {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < modules.size(); ++i) {
      threads.emplace_back([&, i] {
        modules[i] = compile("#include <v.h>\n" + answering("V"),
                             {.headers = {{"v.h", "#define V " + std::to_string(i)}}});
      });
    }
  }
  for (size_t i = 0; i < modules.size(); ++i) EXPECT_EQ(answer_of(modules[i]), i);
  EXPECT_TRUE(std::filesystem::is_empty(scratch));
}

}  // namespace
}  // namespace cupola::test
