// The libraries that kernels include, at run time. tests/compile/headers has their constants and traits.
#include "conformance/fixture.h"
#include "conformance/sources/library_calls.h"

namespace cupola::test {
namespace {

class Library : public OnDevice {
 protected:
  Module load(const std::string& file) const {
    return Module::compile_file(context, source_file("conformance/sources/" + file));
  }
  static bool has_toolkit() {
    cupola_dependency_info nvcc{.struct_size = sizeof nvcc};
    return cupola_dependency_get_info(CUPOLA_DEPENDENCY_NVCC, &nvcc) == CUPOLA_OK;
  }
};

TEST_F(Library, StandardFunctionsGiveWhatTheSystemsDo) {
  const size_t size = size_t{2} * calls::Notes::kCapacity;
  std::vector<double> expected(size);
  calls::of_everything({expected.data()}, 1);
  auto notes = zeros<double>(size);
  launch(load("library_calls.cu").kernel("make_calls"), {stream, 1, 1}, notes, 1);

  const std::vector<double> actual = read(notes);
  for (size_t i = 0; i < size; i += 2) {
    // Compilers disagree on the line of a call that spans several.
    ASSERT_EQ(actual[i] != 0, expected[i] != 0);
    EXPECT_DOUBLE_EQ(actual[i + 1], expected[i + 1]) << "at line " << expected[i] << " of library_calls.h";
  }
}

TEST_F(Library, CubReducesABlock) {
  if (!on_gpu() && !has_toolkit()) GTEST_SKIP() << "CUB comes with the CUDA toolkit";
  std::vector<int32_t> values(256);
  std::iota(values.begin(), values.end(), 0);
  auto sums = zeros<int32_t>(2);
  launch(load("cub_sum.cu").kernel("block_sums"), {stream, 2, 128}, buffer_of(values), sums);
  EXPECT_THAT(read(sums), ElementsAre(64 * 127, 64 * (128 + 255)));
}

// The first word is Random123's known answer for a key and a counter of zeros.
TEST_F(Library, CurandDrawsFromPhilox) {
  if (!on_gpu() && !has_toolkit()) GTEST_SKIP() << "cuRAND comes with the CUDA toolkit";
  auto word = zeros<uint32_t>(1);
  launch(load("philox.cu").kernel("first_word"), {stream, 1, 1}, word);
  EXPECT_THAT(read(word), ElementsAre(0x6627e8d5));
}

TEST_F(Library, LibcudacxxStagesCopiesWithABarrierOrAPipeline) {
  if (!on_gpu() && !has_toolkit()) GTEST_SKIP() << "libcu++ comes with the CUDA toolkit";
  std::vector<int32_t> values(size_t{5} * 64);
  std::iota(values.begin(), values.end(), 1);
  const Module module = load("staged_sums.cu");
  for (const char* name : {"with_barrier", "with_pipeline"}) {
    auto total = zeros<int32_t>(1);
    launch(module.kernel(name), {stream, 2, 64}, buffer_of(values), 5, total);
    EXPECT_THAT(read(total), ElementsAre(320 * 321)) << name;
  }
}

}  // namespace
}  // namespace cupola::test
