// The checking mode. It is chosen when a device is opened, so these tests have a program to themselves.
#include "conformance/fixture.h"

namespace cupola::test {
namespace {

constexpr const char* kSource = R"(
struct Pair { const int* from; int* to; };
__global__ void set(int* values, int index, int value) { values[index] = value; }
__global__ void move(const int* from, int* to, int index) { to[index] = from[0]; }
__global__ void move_pair(float, Pair pair, int index) { pair.to[index] = pair.from[0]; }
__global__ void twice(float* values) { values[threadIdx.x] *= 2; }
__global__ void crash() { __trap(); })";

class Checking : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    other = Stream(context);
    module = compile(kSource);
    values = zeros<int>(8);
    spare = zeros<int>(8);
    stream.synchronize();
  }

  void write(const Stream& on, Slice<int> slice) const {
    launch(module.kernel("set"), {on, 1, 1}, slice, 0, 1);
  }
  void read_on(const Stream& on, Slice<const int> slice) const {
    launch(module.kernel("move"), {on, 1, 1}, slice, Buffer<int>(on, 1), 0);
  }
  void order(const Stream& first, const Stream& second) const {
    const Event event(context);
    first.record(event);
    second.wait(event);
  }

  const ScopedVariable checking{"CUPOLA_CHECK", "1"};
  Stream other;
  Module module;
  Buffer<int> values;
  Buffer<int> spare;
};

TEST_F(Checking, FillsNewMemoryOfEachKindWithNanOrMinusOne) {
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN, CUPOLA_MEMORY_PINNED}) {
    fill(stream, Buffer<int>(stream, 5, kind), 3);  // which the next one may reuse
    EXPECT_THAT(read(Buffer<int>(stream, 5, kind)), Each(-1));
    EXPECT_THAT(read(Buffer<double>(stream, 3, kind)), Each(testing::IsNan()));
  }
  EXPECT_THAT(empty(stream, CUPOLA_F32, {3}).to_vector<float>(), Each(testing::IsNan()));
}

TEST_F(Checking, LeavesAlignmentAndTheCountOfBytesAsTheyWere) {
  const size_t before = context.memory_stats().in_use;
  const Buffer<uint8_t> odd(stream, 3);
  EXPECT_EQ(odd.slice().address() % 256, 0);
  EXPECT_EQ(context.memory_stats().in_use, before + 3);
}

TEST_F(Checking, NamesTheKernelAndTheArgumentThatWroteOutsideABuffer) {
  const Kernel move = module.kernel("move");
  const auto words = [&](const char* of_gpu, const char* of_host) { return on_gpu() ? of_gpu : of_host; };
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN, CUPOLA_MEMORY_PINNED}) {
    Buffer<int> to(stream, 7, kind);
    EXPECT_REFUSED(
        CHECK_FAILED,
        words("move(const int*, int*, int) wrote past the end of the buffer of argument 2: at byte 28 of 28",
              "move(const int*, int*, int): out-of-bounds write of element 7 of argument 2"),
        launch(move, {stream, 1, 1}, values, to, 7));
    EXPECT_REFUSED(
        CHECK_FAILED,
        words("before the start of the buffer of argument 2: at byte -5 of 28", "element -2 of argument 2"),
        launch(move, {stream, 1, 1}, values, to, -2));
    EXPECT_REFUSED(CHECK_FAILED, words("at byte 16028", "element 4007"),
                   launch(move, {stream, 1, 1}, values, to, 4007));
    EXPECT_OK(launch(move, {stream, 1, 1}, values, to, 6));
  }
  EXPECT_REFUSED(CHECK_FAILED, "argument 2, member 2",
                 launch(module.kernel("move_pair"), {stream, 1, 1}, 0.0F, as_struct(values, spare), 8));
  EXPECT_REFUSED(CHECK_FAILED, "argument 2",
                 launch(move, {stream, 1, 1}, values.slice(4, 4), values.slice(0, 4), 8));
  EXPECT_REFUSED(CHECK_FAILED,
                 words("past the end of the buffer of argument 1: at byte 1", "element 3 of argument 1"),
                 launch(module.kernel("twice"), {stream, 1, 32}, ones(stream, CUPOLA_F32, {3})));
}

// Its blocks start on all cores, and then again in turns. One waits for the last, on another OS thread.
TEST_F(Checking, AContextKeepsWhatTheHostsCheckerFound) {
  SKIP_UNLESS_HOST();
  const Context checking_context = Context::checking("host");
  const Stream on(checking_context);
  const Kernel count = Module::compile(checking_context, R"(__global__ void count(int* n) {
    atomicAdd(&n[0], 1);
    while (blockIdx.x == 62 && atomicAdd(&n[0], 0) < 64) {}
    n[1 + blockIdx.x % 63] = blockIdx.x;
  })")
                           .kernel("count");
  Buffer<int> n = zeros<int>(64);
  stream.synchronize();
  EXPECT_REFUSED(CHECK_FAILED, "data race on element 1 of argument 1", launch(count, {on, 64, 1}, n));
  EXPECT_EQ(download(on, n).at(0), 64);
  EXPECT_TRUE(checking_context.is_checking());
  const std::vector<cupola_finding> findings = checking_context.findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_STREQ(cupola_finding_kind_name(findings[0].kind), "data_race");
  EXPECT_EQ(findings[0].places[1].block[0], 63);
  EXPECT_EQ(findings[0].places[1].line, 4);
}

TEST_F(Checking, DoesNotBlameAKernelForAnEarlierWriteThroughARawAddress) {
  SKIP_UNLESS_GPU();  // the host stops that write itself
  launch(module.kernel("set"), {stream, 1, 1}, cupola_arg_address(values.slice().address()), 8, 0);
  EXPECT_REFUSED(CHECK_FAILED, "was not launched: earlier work, through a raw address, wrote past the end",
                 write(stream, values));
  EXPECT_THAT(read(values), Each(0));
  EXPECT_OK(write(stream, values));
}

TEST_F(Checking, BlamesAFaultOnTheLaunchThatCausedIt) {
  in_new_process([&] {
    write(stream, values);
    EXPECT_REFUSED(DEVICE_FAULT, "crash(): ", launch(module.kernel("crash"), {stream, 1, 1}));
  });
}

TEST_F(Checking, BlamesAFaultOnAUsersOwnOperation) {
  in_new_process([&] {
    const CustomOp op = unary_op("risky", CUPOLA_I32, CUPOLA_I32, "if (n == 0) __trap(); return n;");
    EXPECT_REFUSED(DEVICE_FAULT, "fused_risky_i32: ", op(Array::from_slice(stream, values, {8})).eval());
  });
}

TEST_F(Checking, RefusesAUseThatRacesWithAnotherStreams) {
  write(stream, values.slice(2, 4));
  EXPECT_REFUSED(
      CHECK_FAILED,
      "move(const int*, int*, int): argument 1 reads bytes 16 to 23 of a buffer, which argument 1 of "
      "set(int*, int, int) writes on another stream with no event between them",
      read_on(other, values.slice(4, 4)));
  EXPECT_REFUSED(CHECK_FAILED, "argument 1 writes", write(other, values));
  EXPECT_REFUSED(CHECK_FAILED, "fill: the destination writes", fill(other, values, 9));
  EXPECT_REFUSED(CHECK_FAILED, "copy: the source reads", copy(other, spare, values));
  EXPECT_REFUSED(CHECK_FAILED, "upload: the destination", upload(other, values, std::vector<int>(8)));
  EXPECT_REFUSED(CHECK_FAILED, "download: the source", download(other, values));
  EXPECT_REFUSED(CHECK_FAILED, "a raw access", values.access(other, CUPOLA_ACCESS_READ));
  EXPECT_THAT(read(values), ElementsAre(0, 0, 1, 0, 0, 0, 0, 0));

  read_on(stream, spare);
  EXPECT_REFUSED(CHECK_FAILED, "of move(const int*, int*, int) reads on another", write(other, spare));
}

TEST_F(Checking, LetsStreamsReadTheSameBytesOrWriteDifferentOnes) {
  for (const Stream& each : {stream, other}) EXPECT_OK(read_on(each, spare));
  size_t turn = 0;
  for (const Slice<int> chunk : values.chunks(3)) EXPECT_OK(write(turn++ % 2 == 0 ? stream : other, chunk));
}

TEST_F(Checking, KnowsEachWayToOrderTwoStreams) {
  const Stream third(context);
  const Event event(context);
  auto nothing = [] {};
  const std::vector<std::function<void()>> ways = {
      [&] { order(stream, other); },
      [&] { order(stream, third), order(third, other); },
      [&] { stream.synchronize(); },
      [&] { read(spare); },
      [&] { stream.record(event), event.synchronize(); },
      [&] {
        for (stream.record(event); !event.query();) {
        }
      },
      [&] {
        while (!stream.query()) {
        }
      },
      [&] { order(stream, third), third.synchronize(); },
      [&] { stream.add_callback(nothing); },
      [&] { context.trim(); },
      [&] { ones(stream, CUPOLA_I32, {1}).eval().on(other).eval(); },
      [&] { ones(stream, CUPOLA_I32, {1}).item<int>(); },
  };
  for (size_t way = 0; way < ways.size(); ++way) {
    context.trim();
    write(stream, values);
    EXPECT_REFUSED(CHECK_FAILED, "no event", write(other, values)) << way;
    ways[way]();
    EXPECT_OK(write(other, values)) << way;
  }
  stream.synchronize();
}

TEST_F(Checking, IsNotContentWithAnEventFromBeforeTheWrite) {
  const Event early(context);
  stream.record(early);
  write(stream, values);
  other.wait(early);
  early.synchronize();
  EXPECT_REFUSED(CHECK_FAILED, "no event", write(other, values));
  stream = {};
  EXPECT_REFUSED(CHECK_FAILED, "no event", write(other, values));
}

TEST_F(Checking, LeavesTheOrderOfAStreamThatItLentOutToItsBorrower) {
  SKIP_UNLESS_GPU();
  write(stream, values);
  const Stream alias = Stream::wrap(context, stream.native());
  EXPECT_OK(write(alias, values));
  EXPECT_OK(write(stream, values));
}

TEST_F(Checking, ChecksAGraphsStepsAgainstEachOtherAndAgainstOtherStreams) {
  Graph graph = Graph::capture(stream, [&] {
    order(stream, other);
    write(stream, values);
    write(other, values);
    order(other, stream);
    read_on(stream, spare);
  });
  EXPECT_REFUSED(CHECK_FAILED, "no event", graph.replay(stream));
  graph.set_args(1, spare, 7, 5);
  EXPECT_OK(graph.replay(stream));
  EXPECT_REFUSED(CHECK_FAILED, "no event", graph.replay(other));
  EXPECT_EQ(read(spare).back(), 5);

  graph.set_args(1, spare, 8, 5);
  EXPECT_REFUSED(CHECK_FAILED, "past the end", graph.replay(stream));
}

TEST_F(Checking, ReplaysArraysCopiesAndCallbacksAsTheGraphWould) {
  const Array x = Array::from_slice(stream, values, {8});
  Array total;
  int calls = 0;
  auto count = [&] { ++calls; };
  const Graph graph = Graph::capture(stream, [&] {
    x += 1;
    copy(stream, spare, values);
    stream.add_callback(count);
    total = sum(x);
  });
  const uint64_t before = context.stats().launches;
  for (const Stream& each : {stream, stream}) graph.replay(each);
  EXPECT_EQ(context.stats().launches - before, 4);
  EXPECT_EQ(total.item<int64_t>(), 16);
  EXPECT_THAT(read(spare), Each(2));
  EXPECT_EQ(calls, 2);
}

TEST(CheckingMode, IsOffUnlessAskedForAndRefusesOtherValues) {
  in_new_process([] {
    {
      const ScopedVariable checking("CUPOLA_CHECK", "yes");
      EXPECT_REFUSED(INVALID_VALUE, "CUPOLA_CHECK is \"yes\", but must be 0 or 1", Context("host"));
    }
    const ScopedVariable checking("CUPOLA_CHECK", std::nullopt);
    const Context context("host");
    const Stream first(context);
    Buffer<int> values(first, 1);
    values.access(first, CUPOLA_ACCESS_WRITE);
    EXPECT_OK(values.access(Stream(context), CUPOLA_ACCESS_WRITE));
  });
}

}  // namespace
}  // namespace cupola::test
