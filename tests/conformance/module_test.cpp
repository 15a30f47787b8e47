#include <unistd.h>

#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

using Modules = OnDevice;

TEST_F(Modules, FindKernelsByTheirPlainNames) {
  const Module module =
      compile(R"(
    extern "C" __global__ void c_style(int* p) { *p = 1; }
    __global__ void plain(int* p) { *p = 2; }
    namespace outer::inner { __global__ void nested(int* p) { *p = 3; } }
    namespace { __global__ void hidden(int* p) { *p = 4; } }
    __global__ void twice(int* p) { *p = 5; }
    __global__ void twice(const float*, int* p) { *p = 6; }
    template <class Element, int Factor> __global__ void scale(Element* p) { *p = Factor; }
    __device__ int helper() { return 0; })",
              {.flags = {"-DSEVEN=7"}, .instantiations = {"scale<int, SEVEN>", "scale<float,8>"}});
  EXPECT_THAT(module.kernel_names(),
              ElementsAre("c_style", "hidden", "outer::inner::nested", "plain", "scale<float, 8>",
                          "scale<int, 7>", "twice(const float*, int*)", "twice(int*)"));
  auto out = zeros<int>(1);
  for (const auto& [name, value] : {std::pair("c_style", 1),
                                    {"plain", 2},
                                    {"_Z5plainPi", 2},
                                    {"nested", 3},
                                    {"outer::inner::nested", 3},
                                    {"hidden", 4},
                                    {"twice(int *)", 5},
                                    {"scale<int,7>", 7},
                                    {"scale<int, SEVEN>", 7}}) {
    launch(module.kernel(name), {stream, 1, 1}, out);
    EXPECT_THAT(read(out), ElementsAre(value)) << name;
  }
  EXPECT_REFUSED(NOT_FOUND,
                 "more than one kernel \"twice\"; name one of: twice(const float*, int*), twice(int*)",
                 module.kernel("twice"));
  EXPECT_REFUSED(NOT_FOUND, "module has no kernel \"helper\"; it has: c_style, hidden,",
                 module.kernel("helper"));
  EXPECT_REFUSED(NOT_FOUND, "cannot instantiate it", module.kernel("scale<double>"));
  const char* name = nullptr;
  EXPECT_REFUSED(OUT_OF_RANGE, "has 8 kernels", cupola_module_get_kernel_name(module.get(), 8, &name));
  EXPECT_THAT(compile("").kernel_names(), ElementsAre());
}

TEST_F(Modules, KnowTheRealTypesOfAnExternCKernel) {
  const Signature signature = kernel_of(R"(
    typedef unsigned long long Count;
    enum class Mode : short { on };
    struct alignas(32) Wide { char c; };
    struct Hidden;
    extern "C" __global__ void k(const Count n, Mode mode, Wide wide, const volatile float4* __restrict__ v, Hidden* h,
                                 const Mode* modes, double (*rows)[3], bool flag) {})")
                                  .signature();
  EXPECT_EQ(signature.text(),
            "k(unsigned long long, Mode, Wide, const volatile float4*, Hidden*, const Mode*, double (*) [3], "
            "bool)");
  EXPECT_EQ(signature.info().origin, CUPOLA_SIGNATURE_COMPILER);
  const auto facts = [&](size_t index) {
    const cupola_param_info param = signature.param(index);
    return std::tuple(param.kind, param.type, param.size, param.alignment, param.read_only);
  };
  EXPECT_EQ(facts(0), std::tuple(CUPOLA_PARAM_SCALAR, CUPOLA_U64, 8, 8, 0));
  EXPECT_EQ(facts(1), std::tuple(CUPOLA_PARAM_SCALAR, CUPOLA_I16, 2, 2, 0));
  EXPECT_EQ(facts(2), std::tuple(CUPOLA_PARAM_STRUCT, CUPOLA_TYPE_NONE, 32, 32, 0));
  EXPECT_EQ(facts(3), std::tuple(CUPOLA_PARAM_POINTER, CUPOLA_F32, 8, 8, 1));
  EXPECT_EQ(facts(4), std::tuple(CUPOLA_PARAM_POINTER, CUPOLA_TYPE_NONE, 8, 8, 0));
  EXPECT_EQ(facts(5), std::tuple(CUPOLA_PARAM_POINTER, CUPOLA_I16, 8, 8, 1));
  EXPECT_EQ(facts(6), std::tuple(CUPOLA_PARAM_POINTER, CUPOLA_F64, 8, 8, 0));
  EXPECT_EQ(facts(7), std::tuple(CUPOLA_PARAM_SCALAR, CUPOLA_BOOL, 1, 1, 0));
}

TEST_F(Modules, ReportAnErrorAtItsLineInTheUsersSource) {
  const std::string source = "#include <stdint.h>\n__global__ void k(T* p) {\n\n  *p = missing_name;\n}";
  const Outcome outcome = outcome_of<Error>([&] {
    return compile(source, {.name = "mine.cu", .flags = {"-DA=1", "-DB=2"}, .types = {{"T", CUPOLA_F16}}});
  });
  EXPECT_TRUE(is_outcome(outcome, CUPOLA_ERROR_COMPILE, on_gpu() ? "mine.cu(4)" : "mine.cu:4:"));
  EXPECT_THAT(outcome.message, HasSubstr("*p = missing_name;"));
  EXPECT_REFUSED(
      COMPILE, "undefined_function",
      compile(
          "__device__ int undefined_function(); __global__ void k(int* p) { *p = undefined_function(); }"));
  EXPECT_REFUSED(COMPILE, "nothing", compile(kAddSource, {.instantiations = {"nothing<int>"}}));
  EXPECT_OK(compile(kAddSource));
}

TEST_F(Modules, KeepTheCompilersWarnings) {
  const std::string source = "__global__ void k(int* p) { *p = 1 << 40; }";
  EXPECT_THAT(compile(source).log(), HasSubstr("shift count"));
  EXPECT_THAT(compile(source).log(), HasSubstr("shift count")) << "from the cache";
  EXPECT_EQ(compile(source, {.flags = {"-w"}}).log(), "");
  EXPECT_EQ(compile(kAddSource).log(), "");
}

TEST_F(Modules, TakeNvrtcsFlagsInEachSpelling) {
  const std::string source = R"(
    #ifdef GONE
    #error
    #endif
    __global__ void k(long* out) { out[0] = N + T + ONE + TWICE(100), out[1] = __cplusplus; })";
  auto out = zeros<long>(2);
  for (const auto& [standard, year] :
       {std::pair("-std=c++14", 201402), {"--std=c++20", 202002}, {"-O3", 201703}}) {
    const Kernel kernel = kernel_of(
        source, {.flags = {"-DN=4", "-D", "T=10", "--define-macro=ONE", "-DTWICE(x)=(2 * (x))", "-DGONE",
                           "-UGONE", "--use_fast_math", "-lineinfo", "-maxrregcount", "64", standard}});
    launch(kernel, {stream, 1, 1}, out);
    EXPECT_THAT(read(out), ElementsAre(215, year));
  }
}

TEST_F(Modules, DoNotFuseAMultiplyAndAnAddWhenToldNotTo) {
  const Kernel kernel =
      kernel_of("__global__ void k(float* x) { x[0] = x[0] * x[0] + x[1]; }", {.flags = {"-fmad=false"}});
  auto x = buffer_of<float>({1 + 0x1p-12F, -1 - 0x1p-11F});
  launch(kernel, {stream, 1, 1}, x);
  EXPECT_EQ(read(x)[0], 0);  // fused, it would be 2^-24
}

TEST_F(Modules, RefuseBadOptionsAndKeepNamesFromBecomingCode) {
  const auto with = [&](const CompileOptions& options) { return compile(kAddSource, options); };
  EXPECT_REFUSED(INVALID_VALUE, "--no-such-flag", with({.flags = {"--no-such-flag"}}));
  EXPECT_REFUSED(INVALID_VALUE, "fplugin", with({.flags = {"-fplugin=x.so"}}));
  EXPECT_REFUSED(INVALID_VALUE, "\"other.cu\" is not a compiler flag", with({.flags = {"other.cu"}}));
  EXPECT_REFUSED(INVALID_VALUE, "-D needs a value", with({.flags = {"-D"}}));
  EXPECT_REFUSED(INVALID_VALUE, "on one line", with({.flags = {"-D", "A=1\n#error"}}));
  EXPECT_REFUSED(INVALID_VALUE, "-std must be", with({.flags = {"-std=c++98"}}));
  EXPECT_REFUSED(UNSUPPORTED, "--relocatable-device-code", with({.flags = {"-rdc=true"}}));
  EXPECT_REFUSED(INVALID_VALUE, "not the name of a kernel's instantiation",
                 with({.instantiations = {"k<int>); int x = (1"}}));
  EXPECT_REFUSED(INVALID_VALUE, "not a name that a type can have",
                 with({.types = {{"T = int; using U", CUPOLA_F32}}}));
  EXPECT_REFUSED(INVALID_VALUE, "a header's name must be", with({.headers = {{"../escape.h", ""}}}));
  EXPECT_REFUSED(INVALID_VALUE, "two headers are named", with({.headers = {{"a.h", ""}, {"a.h", ""}}}));
  EXPECT_OK(with({.name = "-o $(touch x); \"odd\" name.cu"}));
  EXPECT_OK(with({.name = "@list"}));

  cupola_module module = nullptr;
  const cupola_compile_options options = {.struct_size = sizeof options, .flag_count = 1};
  EXPECT_REFUSED(INVALID_VALUE, "flags is a null pointer",
                 cupola_module_compile(context.get(), "", &options, &module));
  EXPECT_REFUSED(INVALID_VALUE, "source is a null pointer",
                 cupola_module_compile(context.get(), nullptr, nullptr, &module));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "larger than the limit", compile(std::string((size_t{64} << 20) + 1, ' ')));
}

TEST_F(Modules, SayWhatToInstallWhenTheHostHasNoCompiler) {
  SKIP_UNLESS_HOST();
  const ScopedVariable path("PATH", new_folder());
  ScopedVariable compiler("CUPOLA_CXX", std::nullopt);
  EXPECT_REFUSED(MISSING_DEPENDENCY, "apt install g++", compile(kAddSource));
  const ScopedVariable wrong("CUPOLA_CXX", "no such compiler");
  EXPECT_REFUSED(MISSING_DEPENDENCY, "CUPOLA_CXX is \"no such compiler\"", compile(kAddSource));
}

constexpr std::string_view kPtx = R"(.version 7.0
.target sm_70
.address_size 64
.visible .global .align 4 .u32 counter = 41;
.visible .entry store(.param .u64 pointer, .param .f32 value) {
  .reg .u64 %address;
  .reg .f32 %value;
  ld.param.u64 %address, [pointer];
  ld.param.f32 %value, [value];
  st.f32 [%address], %value;
  ret;
})";

TEST_F(Modules, AreRefusedByNameAsPtxOnTheHost) {
  SKIP_UNLESS_HOST();
  EXPECT_REFUSED(UNSUPPORTED, "cannot run PTX, a cubin or a fatbin", Module::load(context, kPtx));
}

TEST_F(Modules, CheckPtxBySizesUntilItsTypesAreDeclared) {
  SKIP_UNLESS_GPU();
  const Module module = Module::load_file(context, save(new_folder() + "/a b.ptx", kPtx));
  auto out = zeros<float>(1);
  const Kernel by_sizes = module.kernel("store");
  EXPECT_EQ(by_sizes.signature().text(), "store(8 bytes, 4 bytes)");
  EXPECT_REFUSED(TYPE_MISMATCH, "a scalar of f64, but the parameter is 4 bytes",
                 launch(by_sizes, {stream, 1, 1}, out, 1.0));
  EXPECT_REFUSED(TYPE_MISMATCH, "declare the kernel's types",
                 launch(by_sizes, {stream, 1, 1}, out, cupola_arg_int(1)));
  launch(by_sizes, {stream, 1, 1}, out, 1.5F);
  EXPECT_THAT(read(out), ElementsAre(1.5));

  EXPECT_REFUSED(TYPE_MISMATCH, "parameter 2 is 4 bytes, but is declared as f64",
                 module.declare_kernel("store", "f32*, f64"));
  const Kernel declared = module.declare_kernel("store", "f32*, f32");
  EXPECT_REFUSED(TYPE_MISMATCH, "a scalar of i32", launch(declared, {stream, 1, 1}, out, 3));
  launch(declared, {stream, 1, 1}, out, cupola_arg_int(3));
  EXPECT_THAT(read(out), ElementsAre(3));
  EXPECT_THAT(read(module.variable<uint8_t>("counter")), ElementsAre(41, 0, 0, 0));

  EXPECT_REFUSED(INVALID_BINARY, "CUDA_ERROR_INVALID_PTX",
                 Module::load(context, kPtx.substr(0, kPtx.size() - 20)));
  EXPECT_REFUSED(INVALID_BINARY, "looks like source", Module::load(context, kAddSource));
}

TEST_F(Modules, LoadWhatNvccMadeWithTheTypesInItsNames) {
  SKIP_UNLESS_GPU();
  for (const std::string format : {"ptx", "fatbin", "cubin"}) {
    const std::string path = built_file("conformance/precompiled." + format);
    if (access(path.c_str(), R_OK) != 0) GTEST_SKIP() << "the build found no nvcc";
    if (format == "cubin" && context.device().compute_major != 9) continue;
    const std::string image = contents_of(path);
    const Kernel scale = Module::load(context, image).kernel("scale");
    EXPECT_EQ(scale.signature().text(), "scale(float*, Factor)");
    EXPECT_EQ(scale.signature().info().origin, CUPOLA_SIGNATURE_MANGLED_NAME);
    auto values = buffer_of<float>({1, 2});
    launch(scale, {stream, 1, 2}, values, as_struct(2.0F, 3.0F));
    EXPECT_THAT(read(values), ElementsAre(5, 7));
    EXPECT_REFUSED(TYPE_MISMATCH, "a slice of i32",
                   launch(scale, {stream, 1, 2}, zeros<int>(2), as_struct(2.0F, 3.0F)));
    if (format != "ptx") {
      EXPECT_REFUSED(INVALID_BINARY, "truncated", Module::load(context, image.substr(0, image.size() - 9)));
    }
  }
}

TEST_F(Modules, ALinkedSourceIsTunedAndGoesIntoABundle) {
  auto out = zeros<int>(3);
  const TuneOptions options{.kernel = "set",
                            .parameters = {{"VALUE", "6, 7"}},
                            .blocks = {"32"},
                            .per_block = "1",
                            .quiet = true,
                            .compile = {.links = {{"value.cu", "__device__ int value() { return VALUE; }"}}}};
  const Module tuned =
      tune(stream, "__device__ int value(); __global__ void set(int* x) { x[blockIdx.x] = value(); }",
           options, 3, out);
  EXPECT_THAT(read(out), ElementsAre(0, 0, 0));

  const cupola_device_info device = context.device();
  const std::string target =
      on_gpu() ? "sm_" + std::to_string(10 * device.compute_major + device.compute_minor) : "host";
  const TuneChoice choice(Module::load(context, Binary::bundle({target}, tuned).image()), 2);
  launch(choice.kernel, choice.on(stream), out);
  EXPECT_THAT(read(out), ElementsAre(6, 6, 0));
}

}  // namespace
}  // namespace cupola::test
