// The corpus's kernels that round, against the same mathematics in double. The tolerances allow any order of
// sums, fused multiply-add, and a GPU's fast intrinsics.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "conformance/sources/corpus.h"

namespace cupola::test {
namespace {

using Reals = std::vector<double>;

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return std::vector<To>(values.begin(), values.end());
}

// The tolerance is absolute up to 1, and relative above it.
template <class T>
testing::AssertionResult is_close(const std::vector<T>& actual, const Reals& expected, double tolerance) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) <= tolerance * std::max(1.0, std::abs(expected[i]))) continue;
    return testing::AssertionFailure() << "element " << i << " is " << actual[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

Reals product_of(const std::vector<float>& a, const std::vector<float>& b, size_t inner) {
  const size_t rows = a.size() / inner, columns = b.size() / inner;
  Reals c(rows * columns);
  for (size_t i = 0; i < c.size(); ++i) {
    for (size_t k = 0; k < inner; ++k)
      c[i] += double{a[i / columns * inner + k]} * b[k * columns + i % columns];
  }
  return c;
}

Reals softmax_of(Reals values) {
  double total = 0;
  for (double& value : values) total += value = std::exp(value);
  for (double& value : values) value /= total;
  return values;
}

TEST_F(Corpus, TiledProductTakesMatricesAsStructs) {
  const int m = 37, n = 29, k = 43;
  const auto a = random(size_t{m} * k, -1.0F, 1.0F), b = random(size_t{k} * n, -1.0F, 1.0F);
  auto c = zeros<float>(size_t{m} * n);
  launch(load("matmul_tiled.cu", {.flags = {"-DTILE=8"}}).kernel("matmul"),
         {stream, {blocks_for(n, 8), blocks_for(m, 8)}, {8, 8}}, as_struct(m, k, buffer_of(a)),
         as_struct(k, n, buffer_of(b)), as_struct(m, n, c));
  EXPECT_TRUE(is_close(read(c), product_of(a, b, k), 1e-5));
}

TEST_F(Corpus, RegisterTiledProductScalesAndAdds) {
  const int m = 70, n = 131, k = 27;
  const auto a = random(size_t{m} * k, -1.0F, 1.0F), b = random(size_t{k} * n, -1.0F, 1.0F);
  const auto before = random(size_t{m} * n, -1.0F, 1.0F);
  auto c = buffer_of(before);
  launch(load("matmul_registers.cu").kernel("sgemm<32, 64, 8>"),
         {stream, {blocks_for(n, 64), blocks_for(m, 32)}, 128}, m, n, k, 1.5F, buffer_of(a), buffer_of(b),
         -0.5F, c);

  Reals expected = product_of(a, b, k);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = 1.5 * expected[i] - 0.5 * before[i];
  EXPECT_TRUE(is_close(read(c), expected, 1e-5));
}

TEST_F(Corpus, SparseProductSumsRowsOfAnyLength) {
  const size_t rows = 203;
  std::vector<int> starts = {0};
  for (const int length : random(rows, 0, 30)) starts.push_back(starts.back() + length);
  const auto columns = random(starts.back(), 0, 99);
  const auto values = random(starts.back(), -1.0, 1.0), x = random(100, -1.0, 1.0);
  auto y = zeros<double>(rows);
  launch(load("spmv.cu").kernel("sparse::spmv"), {stream, blocks_for(rows, 8), 64}, rows, buffer_of(starts),
         buffer_of(columns), buffer_of(values), buffer_of(x), y);

  Reals expected(rows);
  for (size_t row = 0; row < rows; ++row) {
    for (int j = starts[row]; j < starts[row + 1]; ++j) expected[row] += values[j] * x[columns[j]];
  }
  EXPECT_TRUE(is_close(read(y), expected, 1e-13));
}

TEST_F(Corpus, StencilTakesAStepOfTheHeatEquation) {
  const int nx = 19, ny = 10, nz = 6, n = nx * ny * nz;
  const auto u = random(n, 0.0F, 1.0F);
  auto next = zeros<float>(n);
  launch(load("stencil.cu").kernel("heat_step"), {stream, {3, 3}, {8, 4}}, buffer_of(u), next, nx, ny, nz,
         0.125F);

  Reals expected;
  for (int i = 0; i < n; ++i) {
    double around = 0;
    for (const auto& [stride, size] : {std::pair(1, nx), {nx, ny}, {nx * ny, nz}}) {
      if (i / stride % size > 0) around += u[i - stride];
      if (i / stride % size < size - 1) around += u[i + stride];
    }
    expected.push_back(0.25 * u[i] + 0.125 * around);
  }
  EXPECT_TRUE(is_close(read(next), expected, 1e-6));
}

TEST_F(Corpus, ConvolutionReadsItsFilterFromConstantMemory) {
  const int width = 37, height = 21, n = width * height;
  const auto image = converted<uint8_t>(random(n, 0, 255));
  const auto filter = random(25, 0.0F, 1.0F);
  const Module module = load("convolution.cu");
  upload(stream, module.variable<float>("c_filter"), filter);
  auto out = zeros<float>(n);
  launch(module.kernel("convolve"), {stream, {3, 3}, {16, 8}}, buffer_of(image), out, width, height);

  Reals expected(n);
  for (int i = 0; i < n; ++i) {
    for (int tap = 0; tap < 25; ++tap) {
      const int x = std::clamp(i % width + tap % 5 - 2, 0, width - 1);
      const int y = std::clamp(i / width + tap / 5 - 2, 0, height - 1);
      expected[i] += double{filter[tap]} * image[y * width + x];
    }
  }
  EXPECT_TRUE(is_close(read(out), expected, 1e-5));
}

TEST_F(Corpus, BodiesPullOnEachOther) {
  const size_t n = 150;
  const auto bodies = random(4 * n, 0.0F, 1.0F);
  auto out = zeros<float>(3 * n);
  launch(load("nbody.cu").kernel("accelerations"), {stream, 3, 64, sizeof(float) * 4 * 64}, buffer_of(bodies),
         out, int{n});

  Reals expected(3 * n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      const auto gap = [&](size_t axis) { return double{bodies[4 * j + axis]} - bodies[4 * i + axis]; };
      const double distance = std::hypot(std::hypot(gap(0), gap(1), gap(2)), 0.1);
      for (size_t axis = 0; axis < 3; ++axis) {
        expected[3 * i + axis] += bodies[4 * j + 3] * gap(axis) / std::pow(distance, 3);
      }
    }
  }
  EXPECT_TRUE(is_close(read(out), expected, 3e-4));  // terms of up to 40 cancel
}

TEST_F(Corpus, FastFourierTransformEqualsTheDefinition) {
  const size_t n = 128, signals = 2;
  const auto in = random(2 * n * signals, -1.0F, 1.0F);
  auto data = buffer_of(in);
  launch(load("fft.cu").kernel("fft"), {stream, signals, n / 2, 2 * n * sizeof(float)}, data, int{n});

  Reals expected;
  for (size_t k = 0; k < n * signals; ++k) {
    std::complex<double> sum;
    for (size_t t = 0; t < n; ++t) {
      const float* sample = &in[2 * (k / n * n + t)];
      const double turns = static_cast<double>(k * t % n) / n;
      sum += std::complex<double>(sample[0], sample[1]) * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
    expected.insert(expected.end(), {sum.real(), sum.imag()});
  }
  EXPECT_TRUE(is_close(read(data), expected, 5e-5));
}

TEST_F(Corpus, BlackScholesPricesCalls) {
  const int64_t n = 500;
  auto spot = random(n, 20.0F, 60.0F), years = random(n, 0.1F, 3.0F);
  spot[0] = 42;
  years[0] = 0.5;
  auto prices = zeros<double>(n);
  launch(load("black_scholes.cu").kernel("call_prices"), {stream, 2, 64}, buffer_of(spot), buffer_of(years),
         40.0F, 0.1F, 0.2F, prices, n);

  const auto normal = [](double x) { return (1 + std::erf(x / std::numbers::sqrt2)) / 2; };
  Reals expected;
  for (int i = 0; i < n; ++i) {
    const double discounted = 40 * std::exp(-0.1 * years[i]), spread = 0.2 * std::sqrt(double{years[i]});
    const double middle = std::log(spot[i] / discounted) / spread;
    expected.push_back(spot[i] * normal(middle + spread / 2) - discounted * normal(middle - spread / 2));
  }
  EXPECT_NEAR(expected[0], 4.76, 0.005);  // the usual textbook example
  EXPECT_TRUE(is_close(read(prices), expected, 2e-5));
}

TEST_F(Corpus, KMeansMovesEachMeanToItsPoints) {
  // The means start in the four quadrants, and one so far away that it gets no point and stays.
  const size_t n = 1001;
  const auto points = random(2 * n, -1.0, 1.0);
  auto means = buffer_of<double>({-1, -1, 1, -1, -1, 1, 1, 1, 50, 50}), sums = zeros<double>(10);
  auto labels = zeros<int>(n), counts = zeros<int>(5);
  const Module module = load("kmeans.cu");
  launch(module.kernel("assign"), {stream, blocks_for(n, 128), 128}, buffer_of(points), int{n}, means, 5,
         labels, sums, counts);
  launch(module.kernel("move_means"), {stream, 1, 5}, means, sums, counts);

  std::vector<int> quadrants;
  for (size_t i = 0; i < n; ++i) quadrants.push_back((points[2 * i] > 0) + 2 * (points[2 * i + 1] > 0));
  Reals expected = {0, 0, 0, 0, 0, 0, 0, 0, 50, 50};
  for (size_t i = 0; i < 2 * n; ++i) {
    const size_t quadrant = quadrants[i / 2];
    expected[2 * quadrant + i % 2] +=
        points[i] / static_cast<double>(std::ranges::count(quadrants, quadrant));
  }
  EXPECT_EQ(read(labels), quadrants);
  EXPECT_TRUE(is_close(read(means), expected, 1e-12));
}

TEST_F(Corpus, SoftmaxSurvivesLargeAndMaskedLogits) {
  const int rows = 3, width = 301, n = rows * width;
  auto logits = random(n, 90.0F, 100.0F);  // their exponentials overflow a float
  logits[0] = logits[width + 17] = -INFINITY;
  auto out = zeros<float>(n);
  launch(load("softmax.cu").kernel("softmax"), {stream, rows, 96}, buffer_of(logits), out, width);

  Reals expected;
  for (auto row = logits.begin(); row != logits.end(); row += width) {
    std::ranges::copy(softmax_of({row, row + width}), std::back_inserter(expected));
  }
  EXPECT_TRUE(is_close(read(out), expected, 5e-7));
}

TEST_F(Corpus, AttentionWeighsOnlyEarlierPositions) {
  const size_t heads = 2, length = 75, depth = 16, tile = 32, n = heads * length * depth;
  const auto q = random(n, -2.0F, 2.0F), k = random(n, -2.0F, 2.0F), v = random(n, -1.0F, 1.0F);
  auto out = zeros<float>(n);
  launch(load("attention.cu").kernel("attend"),
         {stream, {blocks_for(length, tile), heads}, tile, 2 * tile * depth * sizeof(float)}, buffer_of(q),
         buffer_of(k), buffer_of(v), out, int{length});

  Reals expected(n);
  for (size_t row = 0; row < heads * length; ++row) {
    const size_t first = row / length * length;
    const float* query = &q[row * depth];
    Reals scores;
    for (size_t j = first; j <= row; ++j) {
      scores.push_back(std::inner_product(query, query + depth, &k[j * depth], 0.0) / std::sqrt(depth));
    }
    const Reals weights = softmax_of(scores);
    for (size_t i = 0; i < weights.size() * depth; ++i) {
      expected[row * depth + i % depth] += weights[i / depth] * v[first * depth + i];
    }
  }
  EXPECT_TRUE(is_close(read(out), expected, 1e-5));
}

TEST_F(Corpus, LayerNormUsesHalfAWarpForEachRow) {
  const int rows = 11, width = 50, n = rows * width;
  const auto in = random(n, -1.0F, 3.0F), gamma = random(width, 0.5F, 2.0F),
             beta = random(width, -1.0F, 1.0F);
  auto out = zeros<float>(n);
  launch(load("layer_norm.cu").kernel("layer_norm"), {stream, 3, 64}, out, buffer_of(in), buffer_of(gamma),
         buffer_of(beta), rows, width);

  Reals expected;
  for (auto row = in.begin(); row != in.end(); row += width) {
    const double mean = std::accumulate(row, row + width, 0.0) / width;
    const double variance = std::inner_product(row, row + width, row, 0.0) / width - mean * mean;
    for (int i = 0; i < width; ++i) {
      expected.push_back((row[i] - mean) / std::sqrt(variance + 1e-5) * gamma[i] + beta[i]);
    }
  }
  EXPECT_TRUE(is_close(read(out), expected, 1e-5));
}

TEST_F(Corpus, RmsNormWorksInBfloat16) {
  const int rows = 7, width = 90, n = rows * width;
  const auto in = converted<bf16>(random(n, -4.0, 4.0)), weight = converted<bf16>(random(width, 0.5, 2.0));
  auto out = zeros<bf16>(n);
  launch(load("bf16_rms_norm.cu").kernel("rms_norm"), {stream, 2, {32, 4}}, out, buffer_of(in),
         buffer_of(weight), rows, width, 0.25F);

  const auto x = converted<float>(in), w = converted<float>(weight);
  Reals expected;
  for (auto row = x.begin(); row != x.end(); row += width) {
    const double rms = std::sqrt(std::inner_product(row, row + width, row, 0.0) / width + 0.25);
    for (int i = 0; i < width; ++i) expected.push_back(row[i] / rms * w[i]);
  }
  EXPECT_TRUE(is_close(converted<float>(read(out)), expected, 0x1p-7));  // two roundings
}

TEST_F(Corpus, HalfAxpyHandlesPairsAndAnOddLastValue) {
  const int n = 1001;
  const auto x = converted<f16>(random(n, -4.0, 4.0)), before = converted<f16>(random(n, -4.0, 4.0));
  auto y = buffer_of(before);
  launch(load("half_axpy.cu").kernel("haxpy"), {stream, 2, 64}, n, 1.75F, buffer_of(x), y);

  Reals expected;
  for (int i = 0; i < n; ++i)
    expected.push_back(1.75 * static_cast<float>(x[i]) + static_cast<float>(before[i]));
  EXPECT_TRUE(is_close(converted<float>(read(y)), expected, 0x1p-11));  // one rounding
}

}  // namespace
}  // namespace cupola::test
