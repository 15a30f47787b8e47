// The C++ layer's arrays: that each name reaches the right C call, with its parameters in their places.
#include <cmath>
#include <thread>

#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Integers = std::vector<int64_t>;
using Reals = std::vector<double>;

Integers integers(const Array& array) { return array.to_vector<int64_t>(); }
Reals reals(const Array& array) { return array.to_vector<double>(); }

// The elements of arrays of one size, one array after another. Unlike concat it is one kernel however many
// differ, and each kernel is a run of the compiler.
Reals joined(const std::vector<Array>& arrays) {
  const Array row = expand_dims(arange(arrays[0].stream(), CUPOLA_I32, 0, arrays.size()), 1);
  Array rows = astype(row, CUPOLA_F64);
  for (size_t i = 0; i < arrays.size(); ++i) rows = where(row == i, arrays[i], rows);
  return reals(rows);
}

class CppArrays : public OnDevice {
 protected:
  Array of(const Integers& values) const { return to_array(stream, values); }
  Array matrix() const { return to_array(stream, Integers{1, 2, 3, 6, 5, 4}, {2, 3}); }
};

template <class Left, class Right, class = void>
constexpr bool kAdds = false;
template <class Left, class Right>
constexpr bool kAdds<Left, Right, std::void_t<decltype(add(std::declval<Left>(), std::declval<Right>()))>> =
    true;

static_assert(kAdds<Array, int> && kAdds<f16, Array> && !kAdds<f16, f16> && !kAdds<Array, const char*>);
static_assert(!std::is_constructible_v<bool, Array>, "`if (x == y)` would ask about the handle");
static_assert(std::is_assignable_v<Array&, Array> && !std::is_assignable_v<Array, Array>);

TEST_F(CppArrays, DescribeThemselves) {
  const Array turned = permute_dims(matrix(), {1, 0});
  EXPECT_EQ(turned.type(), CUPOLA_I64);
  EXPECT_EQ(turned.rank(), 2);
  EXPECT_EQ(turned.size(), 6);
  EXPECT_THAT(turned.shape(), ElementsAre(3, 2));
  EXPECT_THAT(turned.strides(), ElementsAre(1, 3));

  const Array pending = sum(turned * 2 + 1, 0);
  EXPECT_THAT(pending.explain(), HasSubstr("1 kernel"));
  EXPECT_TRUE(pending.info().flags & CUPOLA_ARRAY_PENDING);
  EXPECT_FALSE(pending.eval().info().flags & CUPOLA_ARRAY_PENDING);
  EXPECT_THAT(integers(pending), ElementsAre(15, 33));
}

TEST_F(CppArrays, AreReadOnlyAsTheirOwnTypeAndSize) {
  const Array x = of({7, 8});
  std::array<int64_t, 2> host{};
  x.download(host);
  EXPECT_THAT(host, ElementsAre(7, 8));
  EXPECT_EQ(x[1].item<int64_t>(), 8);
  EXPECT_THAT((x > 7).to_vector<bool>(), ElementsAre(false, true));
  EXPECT_REFUSED(TYPE_MISMATCH, "is of i64, but is read as f64", x.to_vector<double>());
  EXPECT_REFUSED(TYPE_MISMATCH, "is of i64, but is read as u64", x[0].item<uint64_t>());
  EXPECT_THROW(x.item<int64_t>(), Error);
}

TEST_F(CppArrays, KeepTheirStreamAndPassItToResults) {
  Array kept;
  cupola_stream own = nullptr;
  {
    const Stream other(context);
    own = other.get();
    kept = to_array(other, Integers{1, 2});
  }
  const Array x = of({10, 20});
  EXPECT_EQ((1 + kept + x).stream().get(), own);
  EXPECT_EQ((x + kept).stream().get(), stream.get());
  EXPECT_EQ(flip(kept.on(stream)).stream().get(), stream.get());
  EXPECT_THAT(integers(kept + x), ElementsAre(11, 22));

  cupola_array handle = kept.get();
  Array copy = kept;
  kept = Array();
  EXPECT_THAT(integers(copy), ElementsAre(1, 2));
  copy = Array();
  EXPECT_REFUSED(INVALID_HANDLE, "released", cupola_array_release(handle));
  EXPECT_REFUSED(INVALID_HANDLE, "released", cupola_stream_synchronize(own));
  EXPECT_REFUSED(INVALID_HANDLE, "null", copy + 1);
}

TEST_F(CppArrays, GiveANumberTheOtherOperandsType) {
  const Array half = ones(stream, CUPOLA_F16, 1);
  const Array byte = ones(stream, CUPOLA_U8, 1);
  EXPECT_EQ((half * 0.5).type(), CUPOLA_F16);
  EXPECT_EQ((byte + size_t{1}).type(), CUPOLA_U8);
  EXPECT_EQ((half * bf16(2)).type(), CUPOLA_F32);
  EXPECT_EQ((half * cupola_arg_f64(2)).type(), CUPOLA_F64);
  EXPECT_EQ(((byte > 0) & true).type(), CUPOLA_BOOL);
  EXPECT_REFUSED(OUT_OF_RANGE, "-1", byte + -1);
  EXPECT_EQ(full(stream, CUPOLA_U64, {}, UINT64_MAX).item<uint64_t>(), UINT64_MAX);
  EXPECT_EQ((half * f16(1.5)).item<f16>().bits, 0x3e00);
}

TEST_F(CppArrays, HaveOperators) {
  const Array x = of({-7});
  EXPECT_THAT(
      joined({x + 2, 2 - x, x * x, x / 2, x % 4, x & 12, x | 2, x ^ 1, x << 1, x >> 1, -x, +x, ~x, !x}),
      ElementsAre(-5, 9, 49, -3.5, 1, 8, -5, -8, -14, -4, 7, -7, 6, 0));
  const Array y = of({1, 2, 3});
  EXPECT_THAT(joined({y == 2, y != 2, (y < 2), y <= 2, (y > 2), y >= 2}),
              ElementsAre(0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1));
}

TEST_F(CppArrays, UpdateViewsInPlace) {
  const Array x = of({12, 12, 12, 12, 12, 12, 12, 12, 12});
  x[0] += 5;
  x[1] -= 5;
  x[2] *= 5;
  x[3] %= 5;
  x[4] &= 5;
  x[5] |= 5;
  x[6] ^= 5;
  x[7] <<= 1;
  x[8] >>= 1;
  EXPECT_THAT(integers(x), ElementsAre(17, 7, 60, 2, 4, 13, 9, 24, 6));
  const Array y = to_array(stream, Reals{3});
  y /= 2;
  EXPECT_EQ(y.item<double>(), 1.5);
}

TEST_F(CppArrays, HaveAFunctionForEachOperationOfOneOperand) {
  const double v = 0.625;
  const Array x = to_array(stream, Reals{v});
  EXPECT_THAT(joined({square(x), sqrt(x), exp(x),  expm1(x), log(x),       log1p(x), log2(x),
                      log10(x),  sin(x),  cos(x),  tan(x),   asin(x),      acos(x),  atan(x),
                      sinh(x),   cosh(x), tanh(x), asinh(x), acosh(x + 1), atanh(x), reciprocal(x)}),
              Pointwise(DoubleNear(1e-14),
                        {v * v,         std::sqrt(v), std::exp(v),   std::expm1(v),     std::log(v),
                         std::log1p(v), std::log2(v), std::log10(v), std::sin(v),       std::cos(v),
                         std::tan(v),   std::asin(v), std::acos(v),  std::atan(v),      std::sinh(v),
                         std::cosh(v),  std::tanh(v), std::asinh(v), std::acosh(v + 1), std::atanh(v),
                         1 / v}));
  const Array y = to_array(stream, Reals{-1.75, 2.25});
  EXPECT_THAT(joined({abs(y), negative(y), positive(y), sign(y), floor(y), ceil(y), round(y), trunc(y)}),
              ElementsAre(1.75, 2.25, 1.75, -2.25, -1.75, 2.25, -1, 1, -2, 2, -1, 3, -2, 2, -1, 2));
  const Array z = to_array(stream, Reals{std::nan(""), -HUGE_VAL, 0});
  EXPECT_THAT(
      joined({isnan(z), isinf(z), isfinite(z), signbit(z), logical_not(z), bitwise_invert(of({5, 0, -1}))}),
      ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, -6, -1, 0));
}

TEST_F(CppArrays, HaveAFunctionForEachOperationOfSeveralOperands) {
  const Array x = of({12});
  EXPECT_THAT(joined({add(x, 5), subtract(x, 5), multiply(x, 5), divide(x, 5), floor_divide(x, 5),
                      remainder(x, 7), pow(x, 3), log(1728, x), atan2(x, 5), minimum(x, 5), maximum(x, 5),
                      hypot(x, 5), copysign(x, -5), logaddexp(x, 12), bitwise_and(x, 5), bitwise_or(x, 5),
                      bitwise_xor(x, 5), bitwise_left_shift(x, 2), bitwise_right_shift(x, 2)}),
              Pointwise(DoubleNear(1e-14), Reals{17, 7, 60, 2.4, 2, 5, 1728, 3, std::atan2(12, 5), 5, 12, 13,
                                                 -12, 12 + std::log(2), 4, 13, 9, 48, 3}));
  const Array y = of({1, 2, 3});
  EXPECT_THAT(joined({equal(y, 2), not_equal(y, 2), less(y, 2), less_equal(y, 2), greater(y, 2),
                      greater_equal(y, 2)}),
              ElementsAre(0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1));
  EXPECT_THAT(joined({logical_and(y > 1, y < 3), logical_or(y > 1, y < 3), logical_xor(y > 1, y < 3),
                      where(y > 1, y, 9), clip(y * 2, 3, 5)}),
              ElementsAre(0, 1, 0, 1, 1, 1, 1, 0, 1, 9, 2, 3, 3, 4, 5));
}

TEST_F(CppArrays, TakeOperationsOfTheUsersOwn) {
  const CustomOp cube = unary_op("cube", CUPOLA_I64, CUPOLA_I64, "return n * n * n;");
  const CustomOp ratio = binary_op("ratio", CUPOLA_I64, CUPOLA_F64, "return double(lhs) / rhs;");
  EXPECT_THAT(reals(ratio(4, cube(of({1, 2})))), ElementsAre(4, 0.5));
  EXPECT_REFUSED(TYPE_MISMATCH, "ratio", ratio(of({1})));
}

TEST_F(CppArrays, ReduceOverTheAxesGiven) {
  const Array x = matrix();
  EXPECT_THAT(sum(x).shape(), ElementsAre());
  EXPECT_THAT(sum(x, 0).shape(), ElementsAre(3));
  EXPECT_THAT(sum(x, {0}).shape(), ElementsAre(3));
  EXPECT_THAT(sum(x, {0, -1}).shape(), ElementsAre());
  EXPECT_THAT(sum(x, {}, true).shape(), ElementsAre(1, 1));
  EXPECT_THAT(sum(x, std::vector<int32_t>()).shape(), ElementsAre(2, 3));
  EXPECT_EQ(sum(x, 1, false, CUPOLA_F32).type(), CUPOLA_F32);
  EXPECT_THAT(joined({sum(x, 1), prod(x, 1), mean(x, 1), min(x, 1), max(x, 1), argmin(x, 1), argmax(x, 1),
                      all(x > 2, 1), any(x > 2, 1)}),
              ElementsAre(6, 15, 6, 120, 2, 5, 1, 4, 3, 6, 0, 2, 2, 0, 0, 1, 1, 1));
  EXPECT_THAT(joined({var(x, 0), cupola::std(x, 0), var(x, 0, false, CUPOLA_TYPE_NONE, 1)}),
              ElementsAre(6.25, 2.25, 0.25, 2.5, 1.5, 0.5, 12.5, 4.5, 0.5));
  EXPECT_THAT(integers(cumulative_sum(x, 1, CUPOLA_TYPE_NONE, true)), ElementsAre(0, 1, 3, 6, 0, 6, 11, 15));
  EXPECT_THAT(integers(diff(x)), ElementsAre(1, 1, -1, -1));
  EXPECT_THAT(integers(matmul(x, of({1, 10, 100}))), ElementsAre(321, 456));
}

TEST_F(CppArrays, AreCreatedWithShapesOfAnyIntegerType) {
  const size_t count = 2;
  const Array x = full(stream, CUPOLA_I64, {1, count}, 7);
  EXPECT_THAT(empty(stream, CUPOLA_F32, std::vector<size_t>{4, 5}).shape(), ElementsAre(4, 5));
  EXPECT_THAT(empty_like(x).shape(), ElementsAre(1, 2));
  EXPECT_THAT(joined({x, zeros_like(x), ones_like(x), full_like(x, 3), cupola::zeros(stream, CUPOLA_I8, 2),
                      ones(stream, CUPOLA_I8, x.shape())}),
              ElementsAre(7, 7, 0, 0, 1, 1, 3, 3, 0, 0, 1, 1));
  EXPECT_THAT(joined({arange(stream, CUPOLA_I32, 0, count), arange(stream, CUPOLA_F32, 1, 2, 0.5),
                      linspace(stream, CUPOLA_F32, 0, 3, 2), linspace(stream, CUPOLA_F32, 0, 3, 2, false),
                      eye(stream, CUPOLA_I8, 1, 2, 1)}),
              ElementsAre(0, 1, 1, 1.5, 0, 3, 0, 1.5, 0, 1));
  EXPECT_THAT(joined(meshgrid({of({1, 2}), of({3})})), ElementsAre(1, 2, 3, 3));
  EXPECT_THAT(meshgrid({of({1, 2}), of({3})}, false)[0].shape(), ElementsAre(2, 1));
  EXPECT_THROW(to_array(stream, Integers{1, 2, 3}, {2, 2}), Error);

  const Reals unit = reals(uniform(stream, CUPOLA_F64, 64, 1));
  EXPECT_THAT(unit, Each(DoubleNear(0.5, 0.5)));
  EXPECT_NE(unit, reals(uniform(stream, CUPOLA_F64, 64, 2)));
  EXPECT_THAT(reals(normal(stream, CUPOLA_F64, 64, 1)), testing::Contains(testing::Lt(0)));
}

TEST_F(CppArrays, GiveViews) {
  const Array x = matrix();
  EXPECT_THAT(integers(x[-1]), ElementsAre(6, 5, 4));
  EXPECT_THAT(integers(x.index(range(), range(kOpen, kOpen, -2))), ElementsAre(3, 1, 4, 6));
  EXPECT_THAT(x.index(kEllipsis, kNewAxis, range(1)).shape(), ElementsAre(2, 1, 2));
  EXPECT_THAT(reshape(x, {3, -1}).shape(), ElementsAre(3, 2));
  EXPECT_THROW(reshape(flip(x, 0), -1, CUPOLA_COPY_NEVER), Error);
  EXPECT_THAT(broadcast_to(x, {4, 2, 3}).strides(), ElementsAre(0, 3, 1));
  EXPECT_THAT(squeeze(expand_dims(x, {0, 3}), 0).shape(), ElementsAre(2, 3, 1));
  EXPECT_THAT(squeeze(expand_dims(x, {0, 3})).shape(), ElementsAre(2, 3));
  EXPECT_THAT(flip(x).strides(), ElementsAre(-3, -1));
  EXPECT_THAT(integers(diagonal(x, 1)), ElementsAre(2, 4));
  EXPECT_THAT(integers(unstack(x, -1).at(2)), ElementsAre(3, 4));
  EXPECT_THAT(unstack(empty(stream, CUPOLA_F32, 0)), testing::IsEmpty());
  EXPECT_REFUSED(OUT_OF_RANGE, "axis", unstack(x, 2));
  EXPECT_REFUSED(OUT_OF_RANGE, "axis", unstack(x, -3));
}

TEST_F(CppArrays, MoveElements) {
  const Array x = matrix();
  EXPECT_THAT(integers(take(x, 0, {of({1, 0}), of({0, 2})})), ElementsAre(6, 3));
  EXPECT_THAT(integers(roll(x, 1)), ElementsAre(4, 1, 2, 3, 6, 5));
  EXPECT_THAT(integers(roll(x, {1, 1}, {0, 1})), ElementsAre(4, 6, 5, 3, 1, 2));
  EXPECT_THAT(concat({x, x}, 1).shape(), ElementsAre(2, 6));
  EXPECT_THAT(stack({x, x}, -1).shape(), ElementsAre(2, 3, 2));
  EXPECT_REFUSED(INVALID_VALUE, "a shift for each axis", roll(x, {1, 1}, 0));
  EXPECT_THROW(roll(x, {1, 1}), Error);
  EXPECT_REFUSED(INVALID_VALUE, "is empty", concat({}));

  put(x, 1, {of({0})}, 0);
  x.assign_where(x == 5, 50);
  x.index(0, 2).assign(x.index(1, 2));
  EXPECT_THAT(integers(x), ElementsAre(0, 2, 4, 0, 50, 4));
}

TEST_F(CppArrays, AreAKernelsArguments) {
  const Kernel kernel = kernel_of(R"(
    struct Pair { const long* from; long* to; };
    __global__ void add(const long* x, Pair pair) { pair.to[threadIdx.x] = x[threadIdx.x] + pair.from[threadIdx.x]; })");
  const Array x = of({1, 2});
  const Array y = empty_like(x);
  launch(kernel, {stream, 1, 2}, x * 10, as_struct(x, y));
  EXPECT_THAT(integers(y), ElementsAre(11, 22));
  EXPECT_REFUSED(TYPE_MISMATCH, "f64", launch(kernel, {stream, 1, 2}, x / 2, as_struct(x, y)));
}

TEST_F(CppArrays, KeepWhatTheyReadEachTimeThatAnotherArrayWritesItsBuffer) {
  Buffer<int64_t> buffer = buffer_of<int64_t>({1, 2});
  const Array read_one = Array::from_slice(stream, buffer, 2);
  const Array written_one = Array::from_slice(stream, buffer, 2);
  for (int64_t round = 0; round < 3; ++round) {
    const Array before = read_one + 100;
    for (int write = 0; write < 2; ++write) written_one += 5;
    EXPECT_THAT(integers(before), ElementsAre(101 + 10 * round, 102 + 10 * round));
  }
}

TEST_F(CppArrays, ShareMemoryWithBuffersAndOtherLibraries) {
  Buffer<int64_t> buffer = buffer_of<int64_t>({1, 2, 3, 4});
  const Array x = Array::from_slice(stream, buffer, {2, 2}, {1, 2});
  x[0].assign(0);
  EXPECT_THAT(read(buffer), ElementsAre(0, 2, 0, 4));
  EXPECT_THROW(Array::from_slice(stream, std::as_const(buffer), 4).assign(0), Error);
  EXPECT_REFUSED(INVALID_VALUE, "a stride for each axis", Array::from_slice(stream, buffer, {2, 2}, 1));

  const Array next = Array::from_slice(stream, buffer.slice(2, 2), 2) + 1;
  EXPECT_THAT(read(next.as_slice<const int64_t>()), ElementsAre(1, 5));

  const Array shared = Array::from_dlpack(stream, next.to_dlpack());
  const auto waits = [&] { return ((shared + 1).info().flags & CUPOLA_ARRAY_PENDING) != 0; };
  EXPECT_FALSE(waits());
  fuse([&] { EXPECT_TRUE(waits()); });
  EXPECT_THROW(fuse([] { throw std::logic_error("from the work"); }), std::logic_error);
  EXPECT_FALSE(waits());
  EXPECT_THAT(integers(shared), ElementsAre(1, 5));
}

TEST_F(CppArrays, PickByListsAndMasks) {
  const Array x = matrix();
  const Array columns = of({2, 0});
  EXPECT_THAT(integers(get_items(x, {range(1), columns})), ElementsAre(4, 6));
  EXPECT_THAT(integers(get_items(x, {x > 4})), ElementsAre(6, 5));
  EXPECT_THAT(integers(take_along_axis(x, reshape(columns, {2, 1}))), ElementsAre(3, 6));
  set_items(x, {0, columns}, -1);
  set_items(x, {x == 5}, 9);
  get_items(x, {1, 0}).assign(7);  // with no list it is a view
  EXPECT_THAT(integers(x), ElementsAre(-1, 2, -1, 7, 9, 4));
  EXPECT_REFUSED(OUT_OF_RANGE, "does not match", get_items(x, {of({1, 2, 3}) > 1}));
  EXPECT_REFUSED(OUT_OF_RANGE, "only one ellipsis", get_items(x, {kEllipsis, columns, kEllipsis}));
}

TEST_F(CppArrays, AListInHostMemoryIsCheckedAtOnce) {
  const std::array<uint8_t, 2> values = {1, 3};
  const int64_t count = 2;
  cupola_key_item item{.values = values.data(), .shape = &count, .rank = 1, .type = CUPOLA_U8};
  const auto pick = [&](const Array& x) {
    return internal::derive_array(cupola_array_get_items, x, &item, size_t{1});
  };
  EXPECT_THAT(integers(pick(of({10, 11, 12, 13}))), ElementsAre(11, 13));
  EXPECT_REFUSED(OUT_OF_RANGE, "index 3 is out of range for axis 0", pick(of({10, 11, 12})));
  item.values = nullptr;
  EXPECT_REFUSED(INVALID_VALUE, "values", pick(of({10, 11, 12, 13})));
}

TEST_F(CppArrays, AFunctionUnderJitRunsOnceAndServesOtherArraysAndFloats) {
  int runs = 0;
  const Jit step([&](const JitCall& call) -> std::vector<Array> {
    ++runs;
    Array x = call.array(0);
    const Operand twice = call.apply(CUPOLA_OP_MULTIPLY, {call.number(1), 2});
    for (int round = 0; round < call.read(call.number(2)); ++round)
      x[range(1, 3)].assign(x[range(0, 2)] + twice);
    return {sum(x), x[range(1, 3)]};
  });
  std::vector<Array> totals;
  for (const int by : {1, 1, 1, 2, 3, 3, 1}) {
    const Array x = astype(of({by, 0, 0}), CUPOLA_F32);
    const std::vector<Array> results = step(stream, {x, double(by), 50});
    EXPECT_THAT(results.at(1).to_vector<float>(), ElementsAre(3 * by, 5 * by));
    totals.push_back(results[0]);
  }
  EXPECT_THAT(stack(totals).to_vector<float>(), ElementsAre(9, 9, 9, 18, 27, 27, 9));
  EXPECT_EQ(runs, 1);

  const Jit reads(
      [](const JitCall& call) { return std::vector{call.array(0) + call.array(0).item<float>()}; });
  EXPECT_REFUSED(INVALID_STATE, "a function under jit has no values", reads(stream, {totals[0]}));
}

TEST_F(CppArrays, FactorMatrices) {
  const Array a = reshape(of({4, 2, 2, 10}), {2, 2});
  EXPECT_THAT(round(cholesky(a, true)).to_vector<double>(), ElementsAre(2, 1, 0, 3));
  const auto [values, vectors] = eigh(a);
  EXPECT_THAT(round(matmul(vectors * values, matrix_transpose(vectors))).to_vector<double>(),
              ElementsAre(4, 2, 2, 10));
  EXPECT_REFUSED(INVALID_VALUE, "not positive definite", cholesky(a - 4));
}

TEST_F(CppArrays, SortTallyAndTransform) {
  const Array x = to_array(stream, std::vector<int64_t>{3, 1, 3, 2});
  EXPECT_THAT(integers(sort(x, -1, true)), ElementsAre(3, 3, 2, 1));
  const auto [values, counts] = unique_counts(x);
  EXPECT_THAT(integers(values * 10 + counts), ElementsAre(11, 21, 32));
  EXPECT_EQ(einsum("i,i", {x, x}).item<int64_t>(), 23);
  const Array tally = cupola::zeros(stream, CUPOLA_F32, {4});
  update_items(CUPOLA_OP_ADD, tally, {x}, 5);
  EXPECT_THAT(tally.to_vector<float>(), ElementsAre(0, 5, 5, 10));
  EXPECT_REFUSED(OUT_OF_RANGE, "axis 1", sort(x, 1));

  using Complex = std::complex<float>;
  const Array turned = fft(to_array(stream, std::vector<Complex>{{1, 2}, {3, 0}})) * Complex(0, 1);
  EXPECT_THAT(turned.to_vector<Complex>(), ElementsAre(Complex(-2, 4), Complex(-2, -2)));
  EXPECT_THAT(view_as(turned, CUPOLA_F32).to_vector<float>(), ElementsAre(-2, 4, -2, -2));
}

TEST_F(CppArrays, HaveWhatPythonHas) {
  const Array x = matrix();
  EXPECT_THAT(integers(tril(x) * 10 + triu(x, 1)), ElementsAre(10, 2, 3, 60, 50, 4));
  EXPECT_THAT(integers(matrix_transpose(x)), ElementsAre(1, 6, 2, 5, 3, 4));
  EXPECT_THAT(moveaxis(cupola::zeros(stream, CUPOLA_I8, {2, 3, 4}), {0, 1}, {2, 0}).shape(),
              ElementsAre(3, 4, 2));
  EXPECT_THAT(broadcast_arrays({of({1, 2, 3}), x})[0].shape(), ElementsAre(2, 3));
  EXPECT_THAT(integers(vecdot(x, x) + count_nonzero(x - 1, 1)), ElementsAre(14 + 2, 77 + 3));
  EXPECT_THAT(integers(diff(x[0], 0, 1, x[1][0])), ElementsAre(-5, 1, 1));
  EXPECT_THAT(integers(accumulate(CUPOLA_REDUCE_PROD, x[0], 0, CUPOLA_TYPE_NONE, true)),
              ElementsAre(1, 1, 2, 6));
  EXPECT_REFUSED(INVALID_VALUE, "sum, prod, min or max", accumulate(CUPOLA_REDUCE_MEAN, x, 0));
  EXPECT_EQ(type_promote({CUPOLA_I8, CUPOLA_U8, CUPOLA_F16}), CUPOLA_F16);
}

TEST_F(CppArrays, SeveralResultsTakeOneLaunch) {
  const Array x = matrix();
  const Array least = min(x);
  const Array most = max(x);
  const uint64_t before = context.stats().launches;
  eval({least, most});
  EXPECT_THAT((Integers{least.item<int64_t>(), most.item<int64_t>()}), ElementsAre(1, 6));
  EXPECT_EQ(context.stats().launches - before, 1U);
}

// The first kernel frees the nodes that it fused, and the second then follows the check of the indices.
TEST_F(CppArrays, APlanOfSeveralKernelsReadsAnArrayWhoseIndicesAreUnchecked) {
  const Array picked = take(matrix(), 0, {of({1, 0})}).eval();
  const Array doubled = matmul(matrix_transpose(picked * 2 + 0), picked);
  EXPECT_THAT(integers(doubled[0]), ElementsAre(2 * (36 + 1), 2 * (30 + 2), 2 * (24 + 3)));
}

TEST_F(CppArrays, ThreadsRunLoopsOverOneInputWhileOthersCompile) {
  const Array start = of({1, 2, 3}) * 1;
  std::array<Integers, 3> results;
  std::vector<std::thread> threads;
  for (size_t own = 0; own < results.size(); ++own) {
    threads.emplace_back([&, own] {
      Array x = start.on(Stream(context));
      std::vector<Array> log;
      for (int step = 0; step < 400; ++step) {
        x = own == 0 ? x + start : x + 1 + start - 1;
        if (own == 2) log.push_back(max(x));
      }
      results.at(own) = integers(log.empty() ? x : stack({log[0], log[1], log.back()}));
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(results,
              ElementsAre(ElementsAre(401, 802, 1203), ElementsAre(401, 802, 1203), ElementsAre(6, 9, 1203)));
}

TEST_F(CppArrays, AreNotBlamedForBadIndicesOfDroppedResultsThatRunLater) {
  const Array x = arange(stream, CUPOLA_I32, 0, 4).eval();
  const Array inside = (3 - x).eval();
  const Array outside = (100 - x).eval();
  const Stream slow(context);
  std::vector<Array> finished;
  while (finished.size() < 40) finished.push_back(take(x.on(slow), 0, {inside}).eval());
  slow.synchronize();

  Gate gate(slow);
  // Each finished launch is dropped after an unfinished one.
  for (; !finished.empty(); finished.pop_back()) take(x.on(slow), 0, {outside}).eval();
  std::vector<Array> good;
  while (good.size() < 100) good.push_back(take(x, 0, {inside}).eval());
  gate.open();
  slow.synchronize();
  for (const Array& each : good) EXPECT_THAT(each.to_vector<int>(), ElementsAre(3, 2, 1, 0));
}

}  // namespace
}  // namespace cupola::test
