// The supplied headers, under each back end's compiler. Nothing runs, so NVRTC is tested with no GPU.
#include <algorithm>
#include <filesystem>
#include <set>

#include "backend/cuda/compiler.h"
#include "backend/host/compiler.h"
#include "base/error.h"
#include "compile/compile.h"
#include "compile/headers/fact.h"
#include "compile/options.h"
#include "compile/supplied_headers.h"
#include "support/support.h"

namespace facts {
namespace {

// A source that compiles only where each fact is as the system's headers have it.
std::string assertions() {
  std::string source = "#include \"fact.h\"\nnamespace facts {\n#define FACT(...)\n#include \"facts.inc\"\n";
  const auto add = [&](const char* expression, const Fact& fact) {
    source += cupola::concat("static_assert(fact_of(", expression, ") == Fact{", fact.bits, "ULL, ",
                             fact.size, ", '", fact.kind, "'});\n");
  };
#define FACT(...) add(#__VA_ARGS__, fact_of(__VA_ARGS__))
#include "compile/headers/facts.inc"
  return source + "}\n";
}

}  // namespace
}  // namespace facts

namespace cupola::test {
namespace {

std::string include_of(std::string_view name) { return concat("#include <", name, ">\n"); }

bool comes_from_libcuxx(const EmbeddedFile& file) {
  return file.text.find("from_libcxx.h") != std::string::npos;
}

// Those that Cupola itself implements.
std::vector<EmbeddedFile> public_headers() {
  std::vector<EmbeddedFile> headers;
  std::ranges::copy_if(standard_header_files().files, std::back_inserter(headers),
                       [](const EmbeddedFile& file) {
                         return !file.name.starts_with("cupola/") && !comes_from_libcuxx(file);
                       });
  return headers;
}

std::string every_header() {
  std::string source;
  for (const EmbeddedFile& header : public_headers()) source += include_of(header.name);
  return source;
}

class Compiling : public testing::Test {
 protected:
  void choose(cupola_backend backend) {
    device_.backend = backend;
    compiler_ = backend == CUPOLA_BACKEND_HOST
                    ? host::create_compiler([] { return std::vector<std::string>(); })
                    : cuda::create_compiler({.driver_major = 99, .architecture = 90});
    if (outcome_of<Error>([&] { compiler_->identity(); }).status == CUPOLA_ERROR_MISSING_DEPENDENCY &&
        backend == CUPOLA_BACKEND_CUDA) {
      GTEST_SKIP() << "this machine has no NVRTC";
    }
  }

  bool has_nvidia_headers() const { return !compiler_->system_include_paths().empty(); }

  // The errors and warnings.
  std::string messages_of(const std::string& source, const char* flag = "-std=c++17") const {
    const std::string folder = "-I" + source_file("compile/headers");
    const std::array flags = {flag, folder.c_str()};
    return messages_of(job_from_source(source, {.flags = flags.data(), .flag_count = flags.size()}, device_));
  }
  std::string messages_of_file(const std::string& path) const {
    return messages_of(job_from_file(path, {}, device_));
  }

 private:
  std::string messages_of(const CompileJob& job) const {
    try {
      return compile(*compiler_, job.request).binary->log;
    } catch (const Error& error) {
      return error.what();
    }
  }

  cupola_device_info device_{.compute_major = 9};
  std::unique_ptr<backend::Compiler> compiler_;
};

class Headers : public Compiling, public testing::WithParamInterface<cupola_backend> {
  void SetUp() override { choose(GetParam()); }
};

INSTANTIATE_TEST_SUITE_P(, Headers, testing::Values(CUPOLA_BACKEND_HOST, CUPOLA_BACKEND_CUDA),
                         [](const auto& test) {
                           return test.param == CUPOLA_BACKEND_HOST ? "host" : "nvrtc";
                         });

TEST_P(Headers, EachCompilesAlone) {
  std::set<std::string_view> texts;  // many are alike
  for (const auto& [name, text] : public_headers()) {
    if (!texts.insert(text).second) continue;
    EXPECT_EQ(messages_of(include_of(name)), "") << name;
  }
  EXPECT_GT(texts.size(), 30);
}

TEST_P(Headers, AllCompileTwiceOverUnderEachStandard) {
  for (const char* standard : {"-std=c++14", "-std=c++17", "-std=c++20"}) {
    EXPECT_EQ(messages_of(every_header() + every_header(), standard), "") << standard;
  }
}

TEST_P(Headers, ConstantsAndTraitsAreAsTheSystemHasThem) {
  for (const char* standard : {"-std=c++17", "-std=c++20"}) {
    EXPECT_EQ(messages_of(facts::assertions(), standard), "") << standard;
  }
}

TEST_P(Headers, AFactThatDiffersIsNamed) {
  const std::string wrong = "#include <float.h>\n#undef FLT_RADIX\n#define FLT_RADIX 2U\n";
  EXPECT_THAT(messages_of(wrong + facts::assertions()), HasSubstr("FLT_RADIX"));
}

TEST_P(Headers, SurviveTheMacrosThatSourcesDefine) {
  const std::string macros = R"(
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define N 1
#define T float
#define i 2
#define x 3
#define uint unsigned int
#define M_PI 3.14f
#define INFINITY __int_as_float(0x7f800000)
)";
  EXPECT_EQ(messages_of(macros + every_header() + "static_assert(M_PI == 3.14f);"), "");
}

TEST_P(Headers, ASourcesOwnFunctionsWin) {
  EXPECT_EQ(messages_of(every_header() + R"(
using namespace std;
template <class T> __device__ constexpr int swap(T&, T&) { return 7; }
__device__ constexpr int strlen(const char*) { return 7; }
__device__ constexpr int div(int, int) { return 7; }
constexpr int swapped(std::pair<int, int> a) { return swap(a, a); }
static_assert(swapped({}) == 7 && strlen("") == 7 && div(1, 1) == 7);
)"),
            "");
}

TEST_P(Headers, AssertFollowsNdebugAtEachInclusion) {
  EXPECT_EQ(messages_of(R"(
#define NDEBUG
#include <cassert>
constexpr bool unchecked() { assert(false); return true; }
#undef NDEBUG
#include <cassert>
constexpr int checked(int count) { assert(++count); return count; }
static_assert(unchecked() && checked(1) == 2);
)"),
            "");
}

// Under NVRTC these are NVIDIA's own, so the host's aliases are held to them.
TEST_P(Headers, LibcuxxNamesWork) {
  if (GetParam() == CUPOLA_BACKEND_CUDA && !has_nvidia_headers())
    GTEST_SKIP() << "this machine has no CUDA headers";
  std::string source;
  for (const char* name :
       {"array", "bit", "cmath", "cstdint", "functional", "limits", "numeric", "type_traits", "utility"})
    source += include_of(concat("cuda/std/", name));
  EXPECT_EQ(messages_of(source + R"(
static_assert(cuda::std::numeric_limits<cuda::std::int16_t>::max() == 32767);
static_assert(cuda::std::is_same_v<cuda::std::make_unsigned_t<int>, cuda::std::uint32_t>);
static_assert(cuda::std::array<int, 3>{1, 2, 3}.back() == cuda::std::plus<int>()(1, 2));
static_assert(cuda::std::popcount(7U) == cuda::std::gcd(6, 9) && cuda::std::make_pair(1, 2).second == 2);
__device__ void root(float* x) { *x = cuda::std::sqrt(*x); }
)"),
            "");
}

TEST_P(Headers, ThoseFromLibcuxxCompileBesideTheRest) {
  if (GetParam() == CUPOLA_BACKEND_CUDA && !has_nvidia_headers())
    GTEST_SKIP() << "this machine has no CUDA headers";
  std::string source = "#include <cmath>\n#include <cstdint>\n#include <type_traits>\n#include <utility>\n";
  for (const EmbeddedFile& file : standard_header_files().files) {
    if (!file.name.starts_with("cupola/") && comes_from_libcuxx(file)) source += include_of(file.name);
  }
  EXPECT_EQ(messages_of(source + "static_assert(std::get<1>(std::tuple(1, 2)) == std::ratio<4, 2>::num);",
                        "-std=c++20"),
            "");
}

class Nvrtc : public Compiling {
  void SetUp() override {
    choose(CUPOLA_BACKEND_CUDA);
    if (!IsSkipped() && !has_nvidia_headers()) GTEST_SKIP() << "this machine has no CUDA headers";
  }
};

struct NvidiaHeader {
  const char* name;
  const char* includes;
  const char* body;
};

constexpr NvidiaHeader kNvidiaHeaders[] = {
    {"half", "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuda_fp8.h>\n",
     "*x = float(hsqrt(__half(*x))) + float(__nv_bfloat16(*x)) + float(__nv_fp8_e4m3(*x));"},
    {"groups", "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\n",
     "namespace cg = cooperative_groups;"
     "*x = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), *x, cg::plus<float>());"},
    {"cub", "#include <cub/block/block_reduce.cuh>\n", "*x = cub::BlockReduce<float, 64>().Sum(*x);"},
};

class BesideNvidiaHeaders : public Nvrtc, public testing::WithParamInterface<NvidiaHeader> {
 protected:
  static std::string uses() {
    return concat(facts::assertions(), "__device__ void use(float* x) {", GetParam().body, "}");
  }
};

INSTANTIATE_TEST_SUITE_P(, BesideNvidiaHeaders, testing::ValuesIn(kNvidiaHeaders),
                         [](const auto& test) { return test.param.name; });

TEST_P(BesideNvidiaHeaders, SuppliedOnesMayComeFirst) {
  EXPECT_EQ(messages_of(every_header() + GetParam().includes + uses()), "");
}

TEST_P(BesideNvidiaHeaders, SuppliedOnesMayComeLast) {
  EXPECT_EQ(messages_of(GetParam().includes + every_header() + uses()), "");
}

// The conformance suite runs these, but needs a GPU to give them to NVRTC.
TEST_F(Nvrtc, CompilesTheEverydaySourcesWithNoWarning) {
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_file("conformance/sources"))) {
    if (file.path().extension() != ".cu") continue;
    EXPECT_EQ(messages_of_file(file.path()), "");
    ++count;
  }
  EXPECT_GE(count, 25);
}

}  // namespace
}  // namespace cupola::test
