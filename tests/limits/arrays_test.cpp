#include "limits/capped.h"

namespace cupola::test {
namespace {

using ArrayLimits = Capped;
using Shape = std::vector<int64_t>;

TEST_F(ArrayLimits, TheRankMayBe16) {
  within_caps([&] {
    const Array x = ones(stream, CUPOLA_I32, Shape(16, 2));
    EXPECT_EQ(sum(x).item<int64_t>(), 65536);

    const Array one = ones(stream, CUPOLA_I32, 1);
    for (const size_t rank : {17, 1'000'000}) {
      const Shape shape(rank, 1);
      EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", ones(stream, CUPOLA_I32, shape));
      EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", reshape(one, shape));
      EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", broadcast_to(one, shape));
      EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", meshgrid(std::vector(rank, one)));
    }
    EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", x[kNewAxis]);
    EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", expand_dims(x, 0));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", stack({x, x}));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "limit of 16", take(x, 0, {zeros(stream, CUPOLA_I32, {1, 1})}));
  });
}

TEST_F(ArrayLimits, AnArrayMayHave2ToThe59Elements) {
  within_caps([&] {
    constexpr int64_t kLimit = int64_t{1} << 59;
    const Array one = ones(stream, CUPOLA_I32, 1);
    const Array longest = broadcast_to(one, kLimit);
    EXPECT_EQ((longest + 1)[-1].item<int>(), 2);
    EXPECT_REFUSED(OUT_OF_MEMORY, "out of memory", (longest + 1).eval());
    EXPECT_REFUSED(LIMIT_EXCEEDED, "2^59", broadcast_to(one, kLimit + 1));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "2^59", longest + ones(stream, CUPOLA_I32, {2, 1}));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "2^59", concat(std::vector(32, longest)));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "2^59", arange(stream, CUPOLA_I64, INT64_MIN, INT64_MAX));
  });
}

TEST_F(ArrayLimits, AnOperationMayHaveANameOf256BytesAndABodyOf1MiB) {
  within_caps([&] {
    const std::string name(256, 'n');
    std::string body = "return n + 1;";
    body.resize(kMebibyte, ' ');
    EXPECT_EQ(unary_op(name, CUPOLA_I32, CUPOLA_I32, body)(ones(stream, CUPOLA_I32, 1)).item<int>(), 2);
    EXPECT_REFUSED(INVALID_VALUE, "1 to 256 bytes", unary_op(name + 'n', CUPOLA_I32, CUPOLA_I32, body));
    EXPECT_REFUSED(LIMIT_EXCEEDED, "1048576 bytes", unary_op(name, CUPOLA_I32, CUPOLA_I32, body + ' '));
  });
}

TEST_F(ArrayLimits, AnExpressionMayNestToAnyDepth) {
  within_caps([&] {
    constexpr int kDepth = 200'000;
    Array chain = to_array(stream, std::vector{0, 1});
    for (int i = 0; i < kDepth; ++i) chain = flip(chain) + 1;
    EXPECT_THAT(chain.to_vector<int>(), ElementsAre(kDepth, kDepth + 1));

    Array view = arange(stream, CUPOLA_I32, 0, kDepth + 1);
    for (int i = 0; i < kDepth; ++i) view = view[range(1)];
    EXPECT_EQ(view.item<int>(), kDepth);
  });
}

// Written out as trees, these have 2^60 leaves.
TEST_F(ArrayLimits, AValueThatIsUsedTwiceAtEachLevelIsComputedOnce) {
  within_caps([&] {
    Array doubled = to_array(stream, std::vector<int64_t>{1});
    Array shifted = ones(stream, CUPOLA_I64, 61);
    for (int i = 0; i < 60; ++i) {
      doubled = doubled + doubled;
      shifted = shifted[range(1)] + shifted[range(0, -1)];
    }
    EXPECT_EQ(doubled.item<int64_t>(), int64_t{1} << 60);
    EXPECT_EQ(shifted.item<int64_t>(), int64_t{1} << 60);
  });
}

TEST_F(ArrayLimits, ADifferenceOfAnyOrderEndsWhenTheAxisDoes) {
  within_caps([&] { EXPECT_EQ(diff(ones(stream, CUPOLA_I32, 3), 0, INT64_MAX).size(), 0); });
}

TEST_F(ArrayLimits, GraphsThatCheckIndicesLeaveNothingBehindOnTheirTarget) {
  within_caps([&] {
    const Array x = zeros(stream, CUPOLA_F32, {4}).eval();
    const Array index = ones(stream, CUPOLA_I32, {1}).eval();
    const std::array indices = {index.get()};
    const cupola_arg two = cupola_arg_real(2);
    for (int round = 0; round < 20'000; ++round) {
      cupola_graph graph = nullptr;
      check(cupola_stream_begin_capture(stream.get()));
      check(cupola_array_put(stream.get(), x.get(), 0, indices.data(), 1, &two));
      check(cupola_stream_end_capture(stream.get(), &graph));
      check(cupola_graph_replay(stream.get(), graph));
      ASSERT_THAT(x.to_vector<float>(), ElementsAre(0, 2, 0, 0));
      check(cupola_graph_release(graph));
    }
  });
}

}  // namespace
}  // namespace cupola::test
