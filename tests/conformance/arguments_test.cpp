// Each row of the table of arguments, through real kernels and through cupola.hpp.
#include <random>

#include "conformance/fixture.h"

namespace {

struct Image {
  cupola::Buffer<float> pixels;
  int width;
};

struct Window {
  cupola::Slice<const float> pixels;
  std::array<short, 3> steps;
};

}  // namespace

template <>
struct cupola::PassAs<Image> {
  static auto convert(Image& image) { return std::tie(image.pixels, image.width); }
};

template <>
struct cupola::PassAs<Window> {
  static auto convert(const Window& window) { return as_struct<32>('w', window.pixels, window.steps); }
};

namespace cupola::test {
namespace {

using Arguments = OnDevice;

TEST_F(Arguments, FlattenTuplesArraysAndTheUsersOwnTypes) {
  const Module module = compile(R"(
    struct alignas(32) Window { char tag; const float* pixels; short steps[3]; };
    __global__ void flat(float* out, int width, int a, int b, double c) { out[0] = width, out[1] = a + b + c; }
    __global__ void whole(float* out, int, Window w) { out[0] = w.tag, out[1] = w.pixels[w.steps[2]]; })");
  Image image{zeros<float>(2), 640};
  launch(module.kernel("flat"), {stream, 1, 1}, image, std::tuple(),
         std::tuple(std::array{1, 2}, std::array<int, 0>(), 0.5));
  EXPECT_THAT(read(image.pixels), ElementsAre(640, 3.5));

  const auto source = buffer_of<float>({5, 6, 7});
  launch(module.kernel("whole"), {stream, 1, 1}, image, Window{source, {0, 1, 2}});
  EXPECT_THAT(read(image.pixels), ElementsAre('w', 7));

  EXPECT_REFUSED(TYPE_MISMATCH, "argument 2, member 1, member 2 is a scalar of f32, but the parameter is int",
                 launch(module.kernel("flat"), {stream, 1, 1}, image, std::tuple(std::pair(1, 2.0F), 0.5)));
  const Window stale{zeros<float>(1), {}};
  EXPECT_REFUSED(INVALID_HANDLE, "argument 2, member 2: the buffer was released",
                 launch(module.kernel("whole"), {stream, 1, 1}, image, stale));
}

TEST_F(Arguments, MatchPointersByKindAndWidth) {
  struct alignas(16) Vector {
    float x, y, z, w;
  };
  const Module module = compile(R"(
    #include <cuda_fp16.h>
    struct Point { double x, y; };
    __global__ void longs(long*, const long long*, long, long long) {}
    __global__ void untyped(void*, char*, Point*) {}
    __global__ void halves(__half*, const __half2*, __half) {}
    __global__ void vectors(float4*) {})");
  const auto run = [&](const char* name, auto&&... args) {
    launch(module.kernel(name), {stream, 1, 1}, args...);
  };
  auto i64 = zeros<int64_t>(4);
  auto floats = zeros<float>(8);
  auto halves = zeros<f16>(4);
  EXPECT_OK(run("longs", i64, i64, 1LL, 1L));
  EXPECT_OK(run("untyped", floats, i64, floats));
  EXPECT_OK(run("halves", halves, halves, f16(1)));
  EXPECT_OK(run("vectors", floats));
  EXPECT_OK(run("vectors", zeros<Vector>(1)));
  EXPECT_REFUSED(TYPE_MISMATCH, "a scalar of bf16, but the parameter is __half",
                 run("halves", halves, halves, bf16(1)));
  EXPECT_REFUSED(TYPE_MISMATCH, "a slice of i64, but the parameter is float4*", run("vectors", i64));
  EXPECT_REFUSED(TYPE_MISMATCH, "misaligned for float4*: it needs an alignment of 16",
                 run("vectors", floats.slice(2, 4)));
  EXPECT_REFUSED(TYPE_MISMATCH, "misaligned for Point*", run("untyped", floats, floats, floats.slice(1, 4)));
}

TEST_F(Arguments, CarryAPackToTheStructThatItDeclares) {
  Pack pack;
  pack.push(7);
  pack.push(1.5F);
  pack.push(f16(0.25));
  pack.push(-8);
  pack.push(true);
  pack.push(uint64_t{1} << 40);
  const Module module = compile(pack.declaration("Scalars") + Pack().declaration("Nothing") + R"(
    __global__ void unpack(char, const __grid_constant__ Scalars s, Nothing, double* out) {
      out[0] = s.i32[0], out[1] = s.i32[1], out[2] = s.f32[0], out[3] = s.f16[0], out[4] = s.bool_[0], out[5] = s.u64[0];
    })");
  auto out = zeros<double>(6);
  launch(module.kernel("unpack"), {stream, 1, 1}, 'x', pack, Pack(), out);
  EXPECT_THAT(read(out), ElementsAre(7, -8, 1.5, 0.25, 1, 0x1p40));
  pack.push(1.0);
  EXPECT_REFUSED(TYPE_MISMATCH,
                 "argument 2 is a scalar pack of 48 bytes, but the parameter is Scalars (40 bytes)",
                 launch(module.kernel("unpack"), {stream, 1, 1}, 'x', pack, Pack(), out));
}

TEST_F(Arguments, MayTakeAllTheBytesThatTheDeviceAllows) {
  const size_t size = context.device().max_param_bytes - 8;
  const auto source = [](size_t bytes) {
    return "struct Big { unsigned char bytes[" + std::to_string(bytes) + R"(]; };
      __global__ void last(int* out, const __grid_constant__ Big big) { *out = big.bytes[sizeof big - 1]; })";
  };
  std::vector<uint8_t> big(size);
  big.back() = 99;
  auto out = zeros<int>(1);
  launch(kernel_of(source(size)), {stream, 1, 1}, out, cupola_arg_bytes(big.data(), size));
  EXPECT_THAT(read(out), ElementsAre(99));
  EXPECT_REFUSED(COMPILE, std::to_string(context.device().max_param_bytes), compile(source(size + 1)));
}

// Makes kernels of random signatures, each of which copies every scalar that it was given to an array. The
// compiler lays the structs out, so the test knows no offsets.
class Echoes {
 public:
  struct Case {
    std::vector<cupola_arg> args;
    std::vector<double> expected;
  };

  explicit Echoes(unsigned seed) : random_(seed) {}

  Case add_kernel(const std::string& name) {
    Case made;
    std::string params = "double* out";
    std::string body;
    for (int i = pick(8); i >= 0; --i) {
      const std::string param = "p" + std::to_string(i);
      const Shape shape = make_shape(0);
      params += ", " + shape.name + ' ' + param;
      for (int wraps = pick(3); wraps > 0; --wraps) made.args.push_back(cupola_arg_group(1));
      fill(shape, param, made, body);
      if (pick(4) == 0) made.args.push_back(cupola_arg_group(0));
    }
    source_ += (pick(2) == 0 ? "extern \"C\" " : "") + ("__global__ void " + name) + '(' + params + ") {\n" +
               body + "}\n";
    return made;
  }

  const std::string& source() const { return source_; }

 private:
  struct Shape {
    std::string name;
    cupola_type type = CUPOLA_TYPE_NONE;  // none for a struct
    size_t alignment = 0;
    size_t natural_alignment = 8;  // at most
    std::vector<Shape> members;
    int length = 0;  // as a member: that of an array, or zero
  };

  int pick(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  Shape make_shape(int depth) {
    static const std::vector<Shape> kScalars = {{"signed char", CUPOLA_I8}, {"unsigned char", CUPOLA_U8},
                                                {"short", CUPOLA_I16},      {"unsigned", CUPOLA_U32},
                                                {"long", CUPOLA_I64},       {"float", CUPOLA_F32},
                                                {"double", CUPOLA_F64},     {"cupola::bf16", CUPOLA_BF16}};
    if (depth == 3 || pick(2) == 0) return kScalars[pick(8)];

    Shape shape{.name = "S" + std::to_string(structs_++),
                .alignment = pick(3) == 0 ? size_t{8} << pick(5) : 0};
    std::string members;
    for (int i = 0, count = 1 + pick(3); i < count; ++i) {
      Shape& member = shape.members.emplace_back(make_shape(depth + 1));
      member.length = pick(4) == 0 ? 1 + pick(3) : 0;
      shape.natural_alignment =
          std::max({shape.natural_alignment, member.natural_alignment, member.alignment});
      members += member.name + " m" + std::to_string(i) +
                 (member.length > 0 ? '[' + std::to_string(member.length) + "]; " : "; ");
    }
    if (shape.alignment < shape.natural_alignment) shape.alignment = 0;  // alignas cannot lower it
    const std::string attribute =
        shape.alignment > 0 ? "alignas(" + std::to_string(shape.alignment) + ") " : "";
    source_ += "struct " + attribute + shape.name + " { " + members + "};\n";
    return shape;
  }

  void fill(const Shape& shape, const std::string& path, Case& made, std::string& body) {
    if (shape.type != CUPOLA_TYPE_NONE) {
      const int value = 1 + pick(127);
      check(cupola_scalar_from_int(shape.type, value, &made.args.emplace_back()));
      body += "  out[" + std::to_string(made.expected.size()) + "] = " + path + ";\n";
      made.expected.push_back(value);
      return;
    }
    made.args.push_back(cupola_arg_struct(shape.members.size(), shape.alignment));
    for (size_t i = 0; i < shape.members.size(); ++i) {
      const Shape& member = shape.members[i];
      const std::string place = path + ".m" + std::to_string(i);
      if (member.length == 0) fill(member, place, made, body);
      if (member.length > 0) made.args.push_back(cupola_arg_group(member.length));
      for (int index = 0; index < member.length; ++index)
        fill(member, place + '[' + std::to_string(index) + ']', made, body);
    }
  }

  std::mt19937 random_;
  std::string source_ = "#include <cupola/types.cuh>\n";
  int structs_ = 0;
};

TEST_F(Arguments, OfRandomSignaturesArriveWhole) {
  Echoes echoes(20261225);
  std::vector<Echoes::Case> cases;
  while (cases.size() < 60) cases.push_back(echoes.add_kernel("k" + std::to_string(cases.size())));
  const Module module = compile(echoes.source());

  const cupola_launch_config config = {.struct_size = sizeof config, .grid = {1, 1, 1}, .block = {1, 1, 1}};
  for (size_t i = 0; i < cases.size(); ++i) {
    auto& [args, expected] = cases[i];
    const Kernel kernel = module.kernel("k" + std::to_string(i));
    auto out = zeros<double>(expected.size());
    args.insert(args.begin(), cupola_arg_slice(out.slice().get()));
    EXPECT_OK(cupola_launch(stream.get(), kernel.get(), &config, args.data(), args.size()));
    EXPECT_EQ(read(out), expected) << kernel.signature().text();
  }
}

}  // namespace
}  // namespace cupola::test
