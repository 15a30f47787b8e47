// Arrays through the C interface. tests/python compares their values with NumPy's; these tests are for what
// only C can do wrong, and for the sanitizers.
#include <numeric>
#include <thread>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

using Array = Handle<cupola_array, cupola_array_release>;
using Shape = std::vector<int64_t>;

template <class Function, class... Args>
Array make(Function function, Args... args) {
  return Array(internal::get<cupola_array>(function, args...));
}

cupola_arg arg(const Array& array) { return cupola_arg_array(array.get()); }

cupola_array_info info_of(const Array& array) {
  return internal::get_info<cupola_array_info>(cupola_array_get_info, array.get());
}

Array sliced(const Array& array, int64_t start, int64_t stop, int64_t step = 1) {
  const cupola_index range = cupola_index_range(start, stop, step);
  return make(cupola_array_index, array.get(), &range, size_t{1});
}

class Arrays : public OnDevice {
 protected:
  // 0, 1, 2 and so on, in memory.
  Array counting(const Shape& shape) const {
    std::vector<int64_t> values(
        static_cast<size_t>(std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies())));
    std::iota(values.begin(), values.end(), 0);
    return make(cupola_array_from_host, stream.get(), CUPOLA_I64, shape.data(), shape.size(), values.data(),
                values.size() * sizeof(int64_t));
  }
  Array apply(cupola_op op, cupola_arg lhs, cupola_arg rhs) const {
    return make(cupola_array_binary, stream.get(), op, lhs, rhs);
  }
  Array sum(const Array& array) const {
    return make(cupola_array_reduce, stream.get(), CUPOLA_REDUCE_SUM, array.get(), nullptr);
  }

  std::vector<int64_t> values_of(const Array& array) const {
    std::vector<int64_t> values(info_of(array).count);
    check(cupola_array_download(stream.get(), values.data(), values.size() * sizeof(int64_t), array.get()));
    return values;
  }
};

TEST_F(Arrays, DescribeThemselves) {
  const std::array<int32_t, 2> swapped = {1, 0};
  const Array view = make(cupola_array_permute_dims, counting({2, 3}).get(), swapped.data(), swapped.size());
  const cupola_array_info info = info_of(view);
  EXPECT_THAT(Shape(info.shape, info.shape + info.rank), ElementsAre(3, 2));
  EXPECT_THAT(Shape(info.strides, info.strides + info.rank), ElementsAre(1, 3));
  EXPECT_EQ(info.flags, 0);
  EXPECT_THAT(values_of(view), ElementsAre(0, 3, 1, 4, 2, 5));

  const Array pending = apply(CUPOLA_OP_LESS, arg(view), cupola_arg_real(2.5));
  EXPECT_EQ(info_of(pending).type, CUPOLA_BOOL);
  EXPECT_EQ(info_of(pending).flags, CUPOLA_ARRAY_CONTIGUOUS | CUPOLA_ARRAY_PENDING);
  EXPECT_THAT(internal::get<const char*>(cupola_array_explain, stream.get(), pending.get()),
              HasSubstr("lhs < rhs"));
}

TEST_F(Arrays, OutliveAllThatTheyWereMadeFrom) {
  Array result;
  {
    const Context own(context.device().id);
    const Stream other(own);
    const Array input = make(cupola_array_arange, other.get(), CUPOLA_I64, 0, 6, 1);
    check(cupola_array_eval(other.get(), input.get()));
    const Handle<cupola_custom_op, cupola_custom_op_release> cube(internal::get<cupola_custom_op>(
        cupola_custom_op_create, "cube", size_t{1}, CUPOLA_I64, CUPOLA_I64, "return n * n * n;"));
    const Array odd = sliced(input, 1, CUPOLA_INDEX_OPEN, 2);
    const cupola_arg operand = arg(odd);
    result = make(cupola_array_apply_custom, other.get(), cube.get(), &operand, size_t{1});
  }
  EXPECT_THAT(values_of(result), ElementsAre(1, 27, 125));
}

TEST_F(Arrays, RefuseWhatOnlyCCanPass) {
  const Array x = counting({4});
  cupola_array released = sliced(x, 0, 1).get();
  cupola_array out = x.get();
  const Shape shape = {4};
  std::array<int64_t, 4> room{};
  EXPECT_REFUSED(INVALID_HANDLE, "the array was released",
                 cupola_array_unary(stream.get(), CUPOLA_OP_ABS, released, &out));
  EXPECT_EQ(out, nullptr);
  EXPECT_REFUSED(INVALID_HANDLE, "wrong kind",
                 cupola_array_eval(stream.get(), reinterpret_cast<cupola_array>(stream.get())));
  EXPECT_REFUSED(INVALID_VALUE, "99 is not a CUPOLA_OP_",
                 cupola_array_unary(stream.get(), 99, x.get(), &out));
  EXPECT_REFUSED(TYPE_MISMATCH, "add: takes 2 operands, but got 1",
                 cupola_array_unary(stream.get(), CUPOLA_OP_ADD, x.get(), &out));
  EXPECT_REFUSED(TYPE_MISMATCH, "but is a null pointer",
                 cupola_array_binary(stream.get(), CUPOLA_OP_ADD, arg(x), cupola_arg_null(), &out));
  EXPECT_REFUSED(INVALID_VALUE, "not a CUPOLA_REDUCE_",
                 cupola_array_reduce(stream.get(), 0, x.get(), nullptr, &out));
  EXPECT_REFUSED(INVALID_VALUE, "shape is a null pointer",
                 cupola_array_zeros(stream.get(), CUPOLA_F32, nullptr, 1, &out));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "rank",
                 cupola_array_zeros(stream.get(), CUPOLA_F32, shape.data(), SIZE_MAX / 16, &out));
  EXPECT_REFUSED(TYPE_MISMATCH, "cannot hold e2m1x2",
                 cupola_array_zeros(stream.get(), CUPOLA_E2M1X2, shape.data(), 1, &out));
  EXPECT_REFUSED(INVALID_VALUE, "has 8 bytes, but i64 (4,) takes 32",
                 cupola_array_download(stream.get(), room.data(), 8, x.get()));
  EXPECT_REFUSED(INVALID_VALUE, "does not give 1 array", cupola_array_unstack(x.get(), 0, 1, &out));
  EXPECT_REFUSED(INVALID_VALUE, "step cannot be 0", sliced(x, 0, 1, 0));
  EXPECT_REFUSED(INVALID_STATE, "not in a fusion scope", cupola_fusion_end());
  EXPECT_THAT(values_of(sliced(x, INT64_MAX, INT64_MIN + 1, INT64_MIN)), ElementsAre(3));
}

TEST_F(Arrays, LieOverASliceWithAnyStridesAndKeepItsBuffer) {
  Buffer<int64_t> buffer = buffer_of<int64_t>({9, 0, 1, 2, 3, 4});
  const cupola_slice slice = buffer.slice(1, 5).get();
  const auto over = [&](const Shape& shape, const Shape& strides) {
    return make(cupola_array_from_slice, stream.get(), &slice, shape.data(), strides.data(), shape.size());
  };
  const Array x = over({2, 2}, {-3, 1});
  EXPECT_REFUSED(OUT_OF_RANGE, "spans 6 elements, but the slice has 5", over({2, 3}, {3, 1}));
  EXPECT_REFUSED(OUT_OF_RANGE, "overflow", over({3}, {INT64_MIN}));
  const Array before = apply(CUPOLA_OP_ADD, arg(x), cupola_arg_int(10));
  fill(stream, buffer, int64_t{7});
  buffer = {};
  EXPECT_THAT(values_of(before), ElementsAre(13, 14, 10, 11));
  EXPECT_THAT(values_of(x), Each(7));
}

TEST_F(Arrays, AreKernelArgumentsAndGiveSlices) {
  const Kernel twice = kernel_of(
      "__global__ void twice(long* out, const long* in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }");
  const Array out = counting({4});
  const Array in = apply(CUPOLA_OP_ADD, arg(out), cupola_arg_int(1));
  const std::array args = {arg(out), arg(in)};
  std::array<std::byte, 16> packed{};
  EXPECT_REFUSED(
      INVALID_STATE, "argument 2: the array is pending",
      cupola_signature_pack(twice.signature().get(), args.data(), 2, packed.data(), packed.size()));
  launch(twice, {stream, 1, 4}, args);
  const Array tail = sliced(out, 1, 4);
  EXPECT_THAT(
      read(Slice<int64_t>(internal::get<cupola_slice>(cupola_array_get_slice, stream.get(), tail.get()))),
      ElementsAre(4, 6, 8));
}

TEST_F(Arrays, ReachEachKindOfKernelUnderEitherPlan) {
  for (const auto& plan : {std::optional<std::string>(), std::optional<std::string>("gpu:2")}) {
    const ScopedVariable chosen("CUPOLA_PLAN_FOR", plan);
    stream = Stream(Context(context.device().id));
    constexpr int64_t kCount = 70'000;
    const Array x = counting({kCount});
    EXPECT_THAT(values_of(sum(x)), ElementsAre(kCount * (kCount - 1) / 2));
    EXPECT_EQ(
        values_of(make(cupola_array_cumulative_sum, stream.get(), x.get(), 0, CUPOLA_TYPE_NONE, 1)).back(),
        kCount * (kCount - 1) / 2);
    EXPECT_THAT(
        values_of(make(cupola_array_matmul, stream.get(), counting({2, 3}).get(), counting({3, 2}).get())),
        ElementsAre(10, 13, 28, 40));

    const Array small = counting({3});
    const Array indices = apply(CUPOLA_OP_MULTIPLY, arg(small), cupola_arg_int(2));
    const std::array list = {indices.get()};
    const cupola_arg values = arg(small);
    check(cupola_array_put(stream.get(), small.get(), 0, list.data(), 1, &values));
    EXPECT_REFUSED(OUT_OF_RANGE, "put: index 4 is out of range for axis 0 of size 3", values_of(small));
    EXPECT_THAT(values_of(small), ElementsAre(0, 1, 1));
  }
}

TEST_F(Arrays, PassThroughDlpackAndAreSharedUntilTheDeleterRuns) {
  const Array x = counting({4});
  auto* tensor = internal::get<DLManagedTensorVersioned*>(cupola_array_to_dlpack, stream.get(),
                                                          sliced(x, CUPOLA_INDEX_OPEN, 0, -1).get());
  Array imported = make(cupola_array_from_dlpack, stream.get(), tensor);
  EXPECT_THAT(values_of(imported), ElementsAre(3, 2, 1));
  EXPECT_NE(info_of(x).flags & CUPOLA_ARRAY_SHARED, 0);
  EXPECT_EQ(info_of(sum(x)).flags & CUPOLA_ARRAY_PENDING, 0);

  check(cupola_fusion_begin());
  const Array total = sum(imported);
  EXPECT_NE(info_of(total).flags & CUPOLA_ARRAY_PENDING, 0);
  imported = {};
  check(cupola_fusion_end());
  EXPECT_THAT(values_of(total), ElementsAre(6));
  stream.synchronize();
  EXPECT_EQ(info_of(x).flags & CUPOLA_ARRAY_SHARED, 0);
}

TEST_F(Arrays, AReleaseCallbackMayUseArraysThoughAnEvaluationRunsIt) {
  struct Loan {
    Array other;
    int64_t seen = 0;
  } loan{counting({5})};
  const auto give_back = [](void* user) {
    static_cast<Loan*>(user)->seen = info_of(static_cast<Loan*>(user)->other).shape[0];
  };
  const Buffer<int64_t> memory = buffer_of<int64_t>({1, 2});
  Buffer<int64_t> borrowed(internal::get<cupola_buffer>(
      cupola_buffer_wrap, context.get(), memory.slice().address(), CUPOLA_I64, size_t{2}, +give_back, &loan));
  const Shape shape = {2};

  check(cupola_fusion_begin());
  const Array total = sum(
      make(cupola_array_from_slice, stream.get(), &borrowed.slice().get(), shape.data(), nullptr, size_t{1}));
  borrowed = {};
  check(cupola_fusion_end());
  stream.synchronize();
  EXPECT_EQ(loan.seen, 5);
}

TEST_F(Arrays, MayBeReleasedButNotUsedInAStreamsCallback) {
  struct Job {
    cupola_stream stream;
    cupola_array array;
    cupola_status used, released;
  } job{stream.get(), internal::get<cupola_array>(cupola_array_arange, stream.get(), CUPOLA_I64, 0, 3, 1)};
  const auto callback = [](void* user) {
    auto& own = *static_cast<Job*>(user);
    own.used = cupola_array_eval(own.stream, own.array);
    own.released = cupola_array_release(own.array);
  };
  check(cupola_stream_add_callback(stream.get(), callback, &job));
  stream.synchronize();
  EXPECT_EQ(job.used, CUPOLA_ERROR_INVALID_STATE);
  EXPECT_EQ(job.released, CUPOLA_OK);
}

TEST_F(Arrays, AreReadWrittenAndReleasedByManyThreadsAtOnce) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 100;
  const Array counter = counting({64});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&] {
      const Stream own(context);
      const cupola_arg one = cupola_arg_int(1);
      for (int round = 0; round < kRounds; ++round) {
        const Array reader =
            make(cupola_array_binary, own.get(), CUPOLA_OP_MULTIPLY, arg(counter), cupola_arg_int(round));
        EXPECT_OK(cupola_array_update(own.get(), CUPOLA_OP_ADD, counter.get(), &one));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(values_of(counter).at(5), 5 + kThreads * kRounds);
}

TEST_F(Arrays, LeaveAGraphAllThatItNeeds) {
  const Array total = counting({});
  const Graph graph = Graph::capture(stream, [&] {
    const Array x = counting({4});
    const Array indices = sliced(x, 2, 4);
    const std::array list = {indices.get()};
    const Array picked = sum(make(cupola_array_take, stream.get(), x.get(), 0, list.data(), list.size()));
    const cupola_arg operand = arg(picked);
    check(cupola_array_update(stream.get(), CUPOLA_OP_ADD, total.get(), &operand));
  });
  graph.replay(stream);
  graph.replay(Stream(context));
  EXPECT_THAT(values_of(total), ElementsAre(10));
}

}  // namespace
}  // namespace cupola::test
