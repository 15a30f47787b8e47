#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

class Graphs : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    add = kernel_of(kAddSource);
    values = zeros<int>(4);
  }

  Graph capture_add(int amount) {
    return Graph::capture(stream, [&] { launch(add, {stream, 1, 4}, values, amount); });
  }

  Kernel add;
  Buffer<int> values;
};

TEST_F(Graphs, RunWhatTheyCapturedOnlyWhenReplayed) {
  Buffer<int> pinned(stream, 4, CUPOLA_MEMORY_PINNED);
  auto doubles = zeros<double>(5);
  std::atomic<int> calls = 0;
  const Graph graph = Graph::capture(stream, [&] {
    fill(stream, values.slice(0, 1), 100);
    launch(add, {stream, 1, 4}, values, 1);
    launch(add, {stream, 0, 4}, values, 50);
    launch(add, {stream, 1, 2}, values.slice(2, 2), 2);
    copy(stream, pinned, values);
    fill(stream, doubles, 0.1);
    check(cupola_stream_add_callback(stream.get(), count_call, &calls));
  });
  EXPECT_THAT(read(values), Each(0));
  EXPECT_EQ(graph.launch_count(), 3);

  const Stream other(context);
  for (int i = 0; i < 3; ++i) graph.replay(other);
  other.synchronize();
  EXPECT_THAT(read(pinned), ElementsAre(101, 3, 9, 9));
  EXPECT_THAT(read(doubles), Each(0.1));
  EXPECT_EQ(calls, 3);
  EXPECT_EQ(context.stats().launches, 6);
}

TEST_F(Graphs, MayBeEmpty) {
  Graph::capture(stream, [] {}).replay(stream);
  EXPECT_THAT(read(values), Each(0));
}

TEST_F(Graphs, OwnTheirBuffersAndModules) {
  std::atomic<int> calls = 0;
  Graph graph = Graph::capture(stream, [&] {
    Buffer<int> temporary(stream, 4);
    fill(stream, temporary, 5);
    launch(add, {stream, 1, 4}, temporary, 1);
    copy(stream, values, temporary);
    check(cupola_stream_add_callback(stream.get(), count_call, &calls));
    add = {};
  });
  EXPECT_EQ(context.stats().bytes_in_use, 32);
  const auto bystander = buffer_of<int>({-1, -1, -1, -1});

  Gate gate(stream);
  graph.replay(stream);
  graph = {};
  gate.open();
  EXPECT_THAT(read(values), Each(6));
  EXPECT_THAT(read(bystander), Each(-1));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(context.stats().bytes_in_use, 32);
}

TEST_F(Graphs, CaptureStreamsThatForkAndJoin) {
  const Stream side(context);
  const Event forked(context);
  const Event joined(context);
  const Graph graph = Graph::capture(stream, [&] {
    fill(stream, values, 1);
    stream.record(forked);
    side.wait(forked);
    for (int i = 0; i < 20; ++i) launch(add, {side, 1, 2}, values.slice(2, 2), 1);
    launch(add, {stream, 1, 2}, values.slice(0, 2), 100);
    side.record(joined);
    stream.wait(joined);
    launch(add, {stream, 1, 4}, values, 1000);

    cupola_graph unused = nullptr;
    EXPECT_REFUSED(INVALID_STATE, "the stream that began it", cupola_stream_end_capture(side.get(), &unused));
  });
  EXPECT_TRUE(side.query());
  EXPECT_REFUSED(INVALID_STATE, "last recorded during a capture", joined.synchronize());
  EXPECT_REFUSED(INVALID_STATE, "last recorded during a capture", side.wait(joined));
  graph.replay(stream);
  EXPECT_THAT(read(values), ElementsAre(1101, 1101, 1021, 1021));
  stream.record(joined);
  EXPECT_OK(joined.synchronize());
}

TEST_F(Graphs, TakeNewCheckedArgumentsForLaterReplaysOnly) {
  Graph graph = capture_add(1);
  auto others = zeros<int>(4);
  auto floats = zeros<float>(4);
  graph.replay(stream);
  Gate gate(stream);
  graph.replay(stream);
  graph.set_args(0, others, 10);
  EXPECT_REFUSED(TYPE_MISMATCH, "add(int*, int): argument 1 is a slice of f32",
                 graph.set_args(0, floats, 20));
  EXPECT_REFUSED(OUT_OF_RANGE, "no launch at index 1; it has 1", graph.set_args(1, others, 20));
  graph.replay(stream);
  gate.open();
  EXPECT_THAT(read(values), Each(2));
  EXPECT_THAT(read(others), Each(10));

  values = {};
  floats = {};
  others = {};
  EXPECT_EQ(context.stats().bytes_in_use, 16);
}

TEST_F(Graphs, RefuseWhatCannotBeRecordedAndGoOn) {
  const Graph inner = capture_add(100);
  const Event outside(context);
  stream.record(outside);
  const Graph graph = Graph::capture(stream, [&] {
    EXPECT_REFUSED(INVALID_STATE, "capturing a graph, which cannot record a download", read(values));
    EXPECT_REFUSED(INVALID_STATE, "cannot record an upload", upload(stream, values, std::array{1, 2, 3, 4}));
    EXPECT_REFUSED(INVALID_STATE, "cannot record a wait for the stream", stream.synchronize());
    EXPECT_REFUSED(INVALID_STATE, "cannot record a query", stream.query());
    EXPECT_REFUSED(INVALID_STATE, "cannot record a replay", inner.replay(stream));
    EXPECT_REFUSED(INVALID_STATE, "an event from outside it", stream.wait(outside));
    EXPECT_REFUSED(INVALID_STATE, "another capture", cupola_stream_begin_capture(stream.get()));
    EXPECT_REFUSED(TYPE_MISMATCH, "argument 2", launch(add, {stream, 1, 4}, values, 1.0));
    launch(add, {stream, 1, 4}, values, 1);
  });
  graph.replay(stream);
  EXPECT_THAT(read(values), Each(1));
  cupola_graph unused = nullptr;
  EXPECT_REFUSED(INVALID_STATE, "not capturing", cupola_stream_end_capture(stream.get(), &unused));
}

TEST_F(Graphs, LetAStreamGoWhenTheOneThatBeganTheCaptureIsReleased) {
  Stream origin(context);
  const Event forked(context);
  check(cupola_stream_begin_capture(origin.get()));
  origin.record(forked);
  stream.wait(forked);
  launch(add, {stream, 1, 4}, values, 1);
  origin = {};
  EXPECT_THAT(read(values), Each(0));
}

}  // namespace
}  // namespace cupola::test
