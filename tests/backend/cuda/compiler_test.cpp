// Compiling for a GPU, with no driver: the real NVRTC, where there is one.
#include "backend/cuda/compiler.h"

#include <elf.h>
#include <sys/resource.h>

#include <list>

#include "backend/cuda/nvrtc_search.h"
#include "base/elf.h"
#include "base/error.h"
#include "compile/compile.h"
#include "compile/options.h"
#include "params/probe.h"
#include "runtime/name_index.h"
#include "support/support.h"

namespace cupola::test {
namespace {

using backend::Binary;
using testing::IsEmpty;
using testing::Pair;

struct Options {
  std::vector<const char*> flags;
  std::vector<const char*> instantiations;
  std::vector<cupola_type_binding> types;
};

backend::CompileRequest request_for(const std::string& source, const Options& options = {}) {
  return job_from_source(source,
                         {.flags = options.flags.data(),
                          .flag_count = options.flags.size(),
                          .instantiations = options.instantiations.data(),
                          .instantiation_count = options.instantiations.size(),
                          .types = options.types.data(),
                          .type_count = options.types.size()},
                         {.backend = CUPOLA_BACKEND_CUDA, .compute_major = 9})
      .request;
}

// `sizes` are what the driver would report.
Signature signature_of(const Binary& binary, std::string_view name, const std::vector<size_t>& sizes) {
  const NameIndex names(binary.kernels, "kernel");
  const NameIndex::Entry* entry = names.find(name);
  if (entry == nullptr) names.refuse_unknown(name);
  std::vector<ParamExtent> extents;
  for (const size_t size : sizes) extents.push_back({0, size});
  return Signature::of_kernel(entry->name, {entry->symbol->linkage_name, entry->symbol->probe}, extents,
                              true);
}

// As "f32", "const f32* aligned 16", "any* aligned 1" or "struct 32 aligned 16".
std::vector<std::string> describe(std::span<const Param> params) {
  std::vector<std::string> texts;
  for (const Param& param : params) {
    const std::string type = param.type != CUPOLA_TYPE_NONE ? Type(param.type).name() : "any";
    if (param.kind == CUPOLA_PARAM_POINTER) {
      texts.push_back(
          concat(param.points_to_const ? "const " : "", type, "* aligned ", param.pointee_alignment));
    } else if (param.kind == CUPOLA_PARAM_STRUCT) {
      texts.push_back(concat("struct ", param.size, " aligned ", param.alignment));
    } else {
      texts.push_back(type);
    }
  }
  return texts;
}

void expect_typed(const Binary& binary, std::string_view name, const std::vector<size_t>& sizes,
                  const std::vector<std::string>& expected) {
  const Signature signature = signature_of(binary, name, sizes);
  EXPECT_EQ(signature.info().origin, CUPOLA_SIGNATURE_COMPILER) << name;
  EXPECT_EQ(describe(signature.params()), expected) << name;
}

// The type of each one's elements, by name.
std::map<std::string, std::string> variables_of(const Binary& binary) {
  std::map<std::string, std::string> elements;
  const NameIndex names(binary.variables, "variable");
  for (const NameIndex::Entry& entry : names.entries()) {
    elements[entry.name] = describe(params_from_probe(entry.symbol->probe).value()).at(0);
  }
  return elements;
}

class RealNvrtc : public testing::Test {
 protected:
  void SetUp() override {
    const auto is_usable = [](const cuda::NvrtcFile& file) { return file.major == 12 || file.major == 13; };
    if (std::ranges::none_of(cuda::search_nvrtc().found, is_usable)) GTEST_SKIP() << "NVRTC is not installed";
  }

  static std::unique_ptr<backend::Compiler> compiler_for(int architecture) {
    return cuda::create_compiler({.driver_major = 13, .architecture = architecture});
  }
  static Binary build(const std::string& source, const Options& options = {}) {
    return *compile(*compiler_for(90), request_for(source, options)).binary;
  }
};

TEST_F(RealNvrtc, GivesACubinForTheTarget) {
  for (const int architecture : {80, 90}) {
    const std::string source =
        concat("static_assert(__CUDA_ARCH__ == ", architecture, "0); __global__ void k() {}");
    const Binary binary = compiler_for(architecture)->compile(request_for(source));
    EXPECT_EQ(validate_elf(binary.image), EM_CUDA);
    EXPECT_THAT(binary.image, HasSubstr(concat("sm_", architecture)));
    EXPECT_EQ(binary.log, "");
  }
}

TEST_F(RealNvrtc, FindsTheTypesOfEachFormOfKernel) {
  const Binary binary = build(R"(
    enum class Mode : unsigned char { a };
    enum Plain { below = -1 };
    struct alignas(16) Wide { char bytes[20]; };
    struct Hidden;
    extern "C" __global__ void plain(float, const float* __restrict__, char, bool, long) {}
    namespace outer::inner { __global__ void nested(Mode, Plain, const Mode*) {} }
    namespace { __global__ void unnamed(Mode) {} }
    static __global__ void internal(char, Wide, Wide*) {}
    __global__ void twin(Mode) {}
    __global__ void twin(Wide, int) {}
    extern "C" __global__ void vectors(float4, const int2*, Hidden*, const void*) {}
    extern "C" __global__ void nothing() {}
    template <class T, int N> __global__ void scale(T, T*) {}
    template <class T> __global__ void unused(T) {}
    __device__ __noinline__ int helper(int x) { return x + 1; }
    __global__ void simple(int* p) { *p = helper(*p); })",
                              {.instantiations = {"scale<double, 2>", "scale<Mode, 1 + 2>"}});
  EXPECT_EQ(binary.kernels.size(), 11);
  expect_typed(binary, "plain", {4, 8, 1, 1, 8}, {"f32", "const f32* aligned 4", "i8", "bool", "i64"});
  expect_typed(binary, "outer::inner::nested", {1, 4, 8}, {"u8", "i32", "const u8* aligned 1"});
  expect_typed(binary, "unnamed", {1}, {"u8"});
  expect_typed(binary, "internal", {1, 32, 8}, {"i8", "struct 32 aligned 16", "any* aligned 16"});
  expect_typed(binary, "twin(Mode)", {1}, {"u8"});
  expect_typed(binary, "twin(Wide, int)", {32, 4}, {"struct 32 aligned 16", "i32"});
  expect_typed(binary, "vectors", {16, 8, 8, 8},
               {"struct 16 aligned 16", "const i32* aligned 8", "any* aligned 1", "const any* aligned 1"});
  expect_typed(binary, "nothing", {}, {});
  expect_typed(binary, "scale<double, 2>", {8, 8}, {"f64", "f64* aligned 8"});
  expect_typed(binary, "scale<Mode, 1 + 2>", {1, 8}, {"u8", "u8* aligned 1"});
  expect_typed(binary, "simple", {8}, {"i32* aligned 4"});
  EXPECT_EQ(signature_of(binary, "plain", {4, 8, 1, 1, 8}).text(),
            "plain(float, const float*, char, bool, long)");
}

TEST_F(RealNvrtc, KnowsTheToolkitsHalfTypes) {
  if (compiler_for(90)->system_include_paths().empty())
    GTEST_SKIP() << "the toolkit's headers are not installed";
  const Binary binary = build(R"(
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    extern "C" __global__ void halves(__half, const half*, __nv_bfloat16*) {})");
  expect_typed(binary, "halves", {2, 8, 8}, {"f16", "const f16* aligned 2", "bf16* aligned 2"});
  EXPECT_THAT(variables_of(binary), IsEmpty());
}

TEST_F(RealNvrtc, FindsTheTypesOf200Parameters) {
  std::vector<std::string> params;
  std::vector<size_t> sizes;
  std::vector<std::string> expected;
  for (int pair = 0; pair < 100; ++pair) {
    params.emplace_back("short, const double*");
    sizes.insert(sizes.end(), {2, 8});
    expected.insert(expected.end(), {"i16", "const f64* aligned 8"});
  }
  const Binary binary = build(concat("extern \"C\" __global__ void many(", join(params), ") {}"));
  expect_typed(binary, "many", sizes, expected);
}

TEST_F(RealNvrtc, FindsTypesWhateverMacrosTheUserDefines) {
  const Binary binary = build(R"(
    struct Row { float values[N]; };
    extern "C" __global__ void k(Row, int* out) { *out = T; })",
                              {.flags = {"-DT=1", "-DN=4", "-DWord=2", "-Dvalue=3"}});
  expect_typed(binary, "k", {16, 8}, {"struct 16 aligned 4", "i32* aligned 4"});
}

TEST_F(RealNvrtc, FallsBackToSizesOnlyForAKernelThatItCannotName) {
  const Binary binary = build(R"(
    extern "C" __global__ void before(float) {}
    namespace scope { extern "C" __global__ void hidden(float, int*) {} }
    extern "C" __global__ void after(short) {})");
  EXPECT_EQ(signature_of(binary, "hidden", {4, 8}).text(), "hidden(4 bytes, 8 bytes)");
  expect_typed(binary, "before", {4}, {"f32"});
  expect_typed(binary, "after", {2}, {"i16"});
}

TEST_F(RealNvrtc, ListsTheUsersVariablesWithTheirTypes) {
  const Binary binary = build(R"(
    __device__ unsigned counter;
    static __device__ double limit;
    __constant__ float weights[2][3];
    namespace config { __device__ short* cursor; }
    __global__ void k(int i) {
      static int own;
      __shared__ int tile[4];
      tile[i] = ++own;
      counter = weights[i][1] + *config::cursor + tile[0] + limit++;
      printf("%d", i);
    })");
  EXPECT_THAT(variables_of(binary),
              ElementsAre(Pair("config::cursor", "i16* aligned 2"), Pair("counter", "u32"),
                          Pair("limit", "f64"), Pair("weights", "f32")));
}

TEST_F(RealNvrtc, BindsEachElementType) {
  std::list<std::string> names;
  Options options;
  std::string source = "#include <cupola/types.cuh>\n";
  for (const TypeRow& row : type_table::kRows) {
    const std::string& name = names.emplace_back(concat("Bound_", row.name));
    options.types.push_back({name.c_str(), row.id});
    source +=
        concat("extern \"C\" __global__ void set_", row.name, '(', name, " value, ", name, "* out) { *out = ",
               row.id == CUPOLA_E2M1X2 || Type(row.id).is_complex() ? "value" : name + "(float(value) * 2)",
               "; }\n");
  }
  const Binary binary = build(source, options);
  EXPECT_THAT(variables_of(binary), IsEmpty());
  for (const TypeRow& row : type_table::kRows) {
    if (Type(row.id).is_complex()) continue;  // by value, one is a struct of two parts
    const std::string stored = Type(Type(row.id).storage()).name();
    expect_typed(binary, concat("set_", row.name), {row.size, 8},
                 {stored, concat(stored, "* aligned ", size_t{row.size})});
  }
}

TEST_F(RealNvrtc, ReportsErrorsAndWarningsAtTheUsersLine) {
  const Options options = {.flags = {"-DN=4"}, .types = {{"T", CUPOLA_F16}}};
  EXPECT_REFUSED(COMPILE, R"(kernel.cu(3): error: identifier "oops" is undefined)",
                 build("__global__ void k(T* p) {\n  p[N] = p[0];\n  oops();\n}", options));
  EXPECT_THAT(build("__global__ void k() {\n  int idle;\n}").log, HasSubstr("kernel.cu(2): warning"));
  EXPECT_REFUSED(COMPILE, "missing", build("__global__ void k() {}", {.instantiations = {"missing<int>"}}));
}

TEST_F(RealNvrtc, KeepsAPathWithAQuoteOutOfLineInformation) {
  const std::vector<void (*)(backend::CompileRequest&)> changes = {
      [](auto& request) { request.source.name = "a\"b.cu"; },
      [](auto& request) { request.headers.push_back({"a\"b.h", ""}); },
      [](auto& request) { request.include_paths.emplace_back("/a\"b"); }};
  for (const auto change : changes) {
    backend::CompileRequest request = request_for("__global__ void k(int* x) { *x = 1; }");
    change(request);
    EXPECT_THAT(compiler_for(90)->compile(request).kernels, testing::SizeIs(1));
    for (const char* flag : {"--generate-line-info", "--device-debug"}) {
      request.flags = {flag};
      EXPECT_REFUSED(INVALID_VALUE, "has a double quote", compiler_for(90)->compile(request));
    }
  }
}

TEST_F(RealNvrtc, LeavesTheStackLimitAlone) {
  if (cuda::search_nvrtc().found.at(0).major != 13)
    GTEST_SKIP() << "an older NVRTC may lack the flag for that";
  in_new_process([] {
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    const rlim_t before = limit.rlim_cur = std::min<rlim_t>(4 << 20, limit.rlim_max);
    setrlimit(RLIMIT_STACK, &limit);
    compiler_for(90)->compile(request_for("extern \"C\" __global__ void k(int) {}"));
    getrlimit(RLIMIT_STACK, &limit);
    EXPECT_EQ(limit.rlim_cur, before);
  });
}

}  // namespace
}  // namespace cupola::test
