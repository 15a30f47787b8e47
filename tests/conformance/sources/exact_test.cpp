// The corpus's kernels whose results are exact.
#include <algorithm>
#include <climits>
#include <map>
#include <numeric>

#include "conformance/sources/corpus.h"

namespace cupola::test {
namespace {

template <class T>
T sum_of(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), T{});
}

TEST_F(Corpus, TreeReductionSumsIntsAndDoubles) {
  const Module module = load("reduce_shared.cu");
  const unsigned n = 10'007;
  const auto ints = random(n, -1000, 1000);
  auto int_sums = zeros<int>(5);
  launch(module.kernel("reduce<int, 128u>"), {stream, 5, 128, 128 * sizeof(int)}, buffer_of(ints), int_sums,
         n);
  EXPECT_EQ(sum_of(read(int_sums)), sum_of(ints));

  auto double_sums = zeros<double>(3);
  launch(module.kernel("reduce<double, 64u>"), {stream, 3, 64, 64 * sizeof(double)},
         buffer_of(std::vector<double>(ints.begin(), ints.end())), double_sums, n);
  EXPECT_EQ(sum_of(read(double_sums)), sum_of(ints));
}

TEST_F(Corpus, ShuffleReductionFindsTheFirstOfTheLargest) {
  const int n = 5003;
  auto values = random(n, -100.0F, -2.0F);
  values[1234] = values[1240] = values[4321] = -1;
  auto best = zeros<uint64_t>(1);
  launch(load("reduce_shuffle.cu").kernel("argmax"), {stream, 7, 160}, buffer_of(values), n, best);
  EXPECT_EQ(~static_cast<uint32_t>(read(best)[0]), 1234);
}

TEST_F(Corpus, LastBlockFinishesASumOnEachLaunch) {
  const Kernel total = load("reduce_last_block.cu").kernel("total");
  for (const int n : {20'011, 777}) {
    const auto values = random(n, 0, INT_MAX);
    auto results = zeros<int64_t>(101);
    launch(total, {stream, 101, 96}, buffer_of(values), n, results);
    EXPECT_EQ(read(results)[0], std::accumulate(values.begin(), values.end(), int64_t{0}));
  }
}

TEST_F(Corpus, CooperativeGroupsGiveADotProduct) {
  // Small integers, so that the order of the sum does not matter.
  const size_t n = 3001;
  const auto a = random(n, -20, 20), b = random(n, -20, 20);
  auto result = zeros<float>(1);
  launch(load("reduce_groups.cu").kernel("dot"), {stream, 4, 96}, buffer_of<float>({a.begin(), a.end()}),
         buffer_of<float>({b.begin(), b.end()}), result, n);
  EXPECT_EQ(read(result)[0], std::inner_product(a.begin(), a.end(), b.begin(), 0));
}

TEST_F(Corpus, HillisSteeleScansRowsShorterThanTheBlock) {
  const int rows = 3, width = 77, n = rows * width;
  auto values = random(n, -50, 50);
  auto out = zeros<int>(n);
  launch(load("scan_hillis_steele.cu").kernel("scan_rows"), {stream, rows, 128, sizeof(int) * 2 * width},
         buffer_of(values), out, width);
  for (auto row = values.begin(); row != values.end(); row += width) std::partial_sum(row, row + width, row);
  EXPECT_EQ(read(out), values);
}

TEST_F(Corpus, BlellochScansInTwoLevels) {
  const Module module = load("scan_blelloch.cu");
  const int n = 5000, blocks = blocks_for(n, 128);
  const auto values = random(n, 0U, 1000U);
  auto data = buffer_of(values);
  auto totals = zeros<unsigned>(blocks);
  launch(module.kernel("scan_blocks"), {stream, blocks, 64}, data, totals, n);
  launch(module.kernel("scan_blocks"), {stream, 1, 64}, totals, nullptr, blocks);
  launch(module.kernel("add_offsets"), {stream, blocks_for(n, 256), 256}, data, totals, n);

  std::vector<unsigned> expected(n);
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
  EXPECT_EQ(read(data), expected);
}

TEST_F(Corpus, LookBackScansInOnePass) {
  const int n = 20'011, blocks = blocks_for(n, 128);
  auto values = random(n, 0U, UINT_MAX);
  auto out = zeros<uint32_t>(n);
  launch(load("scan_look_back.cu").kernel("scan"), {stream, blocks, 128}, buffer_of(values), out, n,
         zeros<int>(1), zeros<uint64_t>(blocks));
  std::partial_sum(values.begin(), values.end(), values.begin());
  EXPECT_EQ(read(out), values);
}

TEST_F(Corpus, CompactionKeepsThePositiveValues) {
  const int n = 3001;
  auto values = random(n, -1000, 1000);
  std::fill_n(values.begin() + 64, 32, 0);  // a warp that keeps nothing
  auto out = zeros<int>(n);
  auto count = zeros<int>(1);
  launch(load("compact.cu").kernel("keep_positive"), {stream, blocks_for(n, 128), 128}, buffer_of(values), n,
         out, count);

  auto kept = read(out.slice(0, read(count)[0]));
  std::erase_if(values, [](int value) { return value <= 0; });
  std::ranges::sort(kept);
  std::ranges::sort(values);
  EXPECT_EQ(kept, values);
}

TEST_F(Corpus, BitonicSortOrdersEachSegment) {
  const int n = 950, segment = 200;
  auto values = random(n, -1e6F, 1e6F);
  auto keys = buffer_of(values);
  launch(load("sort_bitonic.cu").kernel("bitonic_sort<float, 256>"), {stream, blocks_for(n, segment), 256},
         keys, segment, n);
  for (int i = 0; i < n; i += segment)
    std::sort(values.begin() + i, values.begin() + std::min(i + segment, n));
  EXPECT_EQ(read(keys), values);
}

TEST_F(Corpus, MergeSortIsStable) {
  struct Record {
    int key, payload;
    bool operator==(const Record&) const = default;
  };
  const int n = 1003;
  std::vector<Record> records;
  for (const int key : random(n, 0, 40)) records.push_back({key, static_cast<int>(records.size())});

  const Kernel merge_runs = load("sort_merge.cu").kernel("merge_runs");
  auto from = buffer_of(records), to = zeros<Record>(n);
  for (int run = 1; run < n; run *= 2, std::swap(from, to)) {
    launch(merge_runs, {stream, blocks_for(n, 128), 128}, from, to, n, run);
  }
  std::ranges::stable_sort(records, {}, &Record::key);
  EXPECT_EQ(read(from), records);
}

TEST_F(Corpus, RadixSortOrdersKeys) {
  const Module module = load("sort_radix.cu");
  const int n = 1003, blocks = blocks_for(n, 32);
  auto keys = random(n, 0U, UINT_MAX);
  auto from = buffer_of(keys), to = zeros<uint32_t>(n);
  auto counts = zeros<int>(size_t{16} * blocks);
  for (int shift = 0; shift < 32; shift += 4, std::swap(from, to)) {
    launch(module.kernel("count_digits"), {stream, blocks, 32}, from, n, shift, counts);
    auto places = read(counts);
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    launch(module.kernel("scatter"), {stream, blocks, 32}, from, n, shift, buffer_of(places), to);
  }
  std::ranges::sort(keys);
  EXPECT_EQ(read(from), keys);
}

TEST_F(Corpus, HistogramCountsEveryByte) {
  const unsigned n = 40'003;
  const auto values = random(n, 0, 255);
  auto bins = zeros<unsigned>(256);
  launch(load("histogram.cu").kernel("histogram"), {stream, 6, 96},
         buffer_of<uint8_t>({values.begin(), values.end()}), n, bins);

  std::vector<unsigned> expected(256);
  for (const int value : values) ++expected[value];
  EXPECT_EQ(read(bins), expected);
}

TEST_F(Corpus, HashTableCountsKeysAndLacksOthers) {
  struct alignas(16) Slot {
    uint64_t key;
    uint32_t count;
  };
  const Module module = load("hash_table.cu");
  const uint32_t n = 4000, capacity = 1021;
  const uint64_t lowest = uint64_t{1} << 40;
  const auto keys = random(n, lowest, lowest + 900), queries = random(n, lowest, lowest + 1800);
  auto slots = zeros<Slot>(capacity);
  auto counts = zeros<uint32_t>(n);
  const LaunchConfig config{stream, blocks_for(n, 128), 128};
  launch(module.kernel("insert"), config, slots, capacity, buffer_of(keys), n);
  launch(module.kernel("lookup"), config, slots, capacity, buffer_of(queries), n, counts);

  std::map<uint64_t, uint32_t> table;
  for (const uint64_t key : keys) ++table[key];
  std::vector<uint32_t> expected;
  for (const uint64_t query : queries) expected.push_back(table[query]);
  EXPECT_EQ(read(counts), expected);
}

TEST_F(Corpus, BreadthFirstSearchFindsEachDepth) {
  const int n = 2000, degree = 3, edges = n * degree;
  const auto targets = random(edges, 0, n - 1);
  std::vector<int> starts;
  for (int edge = 0; edge <= edges; edge += degree) starts.push_back(edge);
  std::vector<int> expected(n, INT_MAX);
  expected[0] = 0;

  const Module module = load("bfs.cu");
  auto depths = buffer_of(expected), frontier = zeros<int>(n), next = zeros<int>(n);
  for (int size = 1; size > 0; std::swap(frontier, next)) {
    module.set_variable(stream, "next_size", 0);
    launch(module.kernel("expand"), {stream, blocks_for(size, 64), 64}, buffer_of(starts), buffer_of(targets),
           frontier, size, depths, next);
    size = read(module.variable<int>("next_size"))[0];
  }

  std::vector<int> queue = {0};
  for (size_t head = 0; head < queue.size(); ++head) {
    const int vertex = queue[head];
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; ++edge) {
      if (expected[targets[edge]] != INT_MAX) continue;
      expected[targets[edge]] = expected[vertex] + 1;
      queue.push_back(targets[edge]);
    }
  }
  EXPECT_EQ(read(depths), expected);
}

TEST_F(Corpus, WavefrontGivesEditDistances) {
  const Kernel kernel = load("edit_distance.cu").kernel("edit_distance");
  const auto distance = [&](const std::string& a, const std::string& b) {
    const size_t rows = a.size() + 1;
    auto out = zeros<int16_t>(1);
    launch(kernel, {stream, 1, rows, 3 * rows * sizeof(int16_t)}, to_buffer(stream, a), to_buffer(stream, b),
           static_cast<int>(b.size()), out);
    return read(out)[0];
  };
  EXPECT_EQ(distance("kitten", "sitting"), 3);
  EXPECT_EQ(distance("intention", "execution"), 5);
  // 40 of the second's letters are not in the first, and changing or adding just those is enough.
  EXPECT_EQ(
      distance(std::string(100, 'a'), std::string(25, 'b') + std::string(90, 'a') + std::string(15, 'c')),
      40);
}

TEST_F(Corpus, TransposeMovesEveryElement) {
  const int rows = 70, columns = 45, n = rows * columns;
  const auto in = random(n, 0.0F, 1.0F);
  auto out = zeros<float>(n);
  launch(load("transpose.cu").kernel("transpose"), {stream, {2, 3}, {32, 8}}, out, buffer_of(in), rows,
         columns);

  std::vector<float> expected(n);
  for (int i = 0; i < n; ++i) expected[i % columns * rows + i / columns] = in[i];
  EXPECT_EQ(read(out), expected);
}

TEST_F(Corpus, Sha256GivesThePublishedDigests) {
  // NIST's examples of one block and of two, and the empty message.
  const std::string text =
      "abc"
      "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
  auto digests = zeros<uint32_t>(24);
  launch(load("sha256.cu").kernel("sha256"), {stream, 1, 32}, buffer_of<uint8_t>({text.begin(), text.end()}),
         buffer_of<uint32_t>({0, 3, 59, 59}), 3, digests);
  const std::vector<uint32_t> expected = {
      0xba7816bf, 0x8f01cfea, 0x414140de, 0x5dae2223, 0xb00361a3, 0x96177a9c, 0xb410ff61, 0xf20015ad,
      0x248d6a61, 0xd20638b8, 0xe5c02693, 0x0c3e6039, 0xa33ce459, 0x64ff2167, 0xf6ecedd4, 0x19db06c1,
      0xe3b0c442, 0x98fc1c14, 0x9afbf4c8, 0x996fb924, 0x27ae41e4, 0x649b934c, 0xa495991b, 0x7852b855};
  EXPECT_EQ(read(digests), expected);
}

// A number modulo 2^255 - 19, with arithmetic by sums alone.
struct Residue {
  using Half = unsigned __int128;
  static constexpr Half kPrimeLow = -Half{19}, kPrimeHigh = ~Half{0} >> 1;

  Half low, high;

  bool operator==(const Residue&) const = default;

  Residue operator+(const Residue& other) const {
    Residue sum{low + other.low, high + other.high};
    sum.high += sum.low < low;
    if (std::pair(sum.high, sum.low) < std::pair(kPrimeHigh, kPrimeLow)) return sum;
    return {sum.low - kPrimeLow, sum.high - kPrimeHigh - (sum.low < kPrimeLow)};
  }

  Residue operator*(const Residue& other) const {
    Residue product{};
    for (int bit = 255; bit >= 0; --bit) {
      product = product + product;
      if ((bit < 128 ? other.low : other.high) >> bit % 128 & 1) product = product + *this;
    }
    return product;
  }
};

TEST_F(Corpus, MontgomeryMultipliesModuloAPrime) {
  const int n = 70;
  const auto residues = [&] {
    std::vector<Residue> values(n);
    const auto limbs = random<uint64_t>(size_t{4} * n, 0, UINT64_MAX);
    std::memcpy(values.data(), limbs.data(), n * sizeof(Residue));
    for (Residue& value : values) value.high >>= 1;
    values[0] = {Residue::kPrimeLow - 1, Residue::kPrimeHigh};
    return values;
  };
  const auto a = residues(), b = residues();
  auto as = buffer_of(a), bs = buffer_of(b), products = zeros<Residue>(n);

  constexpr uint64_t kInverseOf19 = 0x86bca1af286bca1b;
  static_assert(kInverseOf19 * 19 == 1);
  const std::array<uint64_t, 4> prime = {-uint64_t{19}, UINT64_MAX, UINT64_MAX, INT64_MAX};
  const Module module =
      Module::compile_file(context, source_file("conformance/sources/corpus/montgomery.cu"));
  EXPECT_THAT(module.log(), testing::Not(HasSubstr("takes another branch")));
  launch(module.kernel("multiply"), {stream, 3, 32}, as.slice().reinterpret<uint64_t>(),
         bs.slice().reinterpret<uint64_t>(), products.slice().reinterpret<uint64_t>(), n,
         as_struct(prime, kInverseOf19));

  const Residue two_to_the_256{38, 0};
  const auto results = read(products);
  for (int i = 0; i < n; ++i) {
    EXPECT_TRUE(results[i] * two_to_the_256 == a[i] * b[i]) << "product " << i;
    EXPECT_TRUE(results[i].high >> 127 == 0) << "product " << i << " is not reduced";
  }
}

}  // namespace
}  // namespace cupola::test
