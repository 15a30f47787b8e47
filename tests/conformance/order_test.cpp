#include <thread>

#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

using Order = OnDevice;

TEST_F(Order, ReportsWhetherAStreamAndAnEventAreDone) {
  const Event event(context, CUPOLA_EVENT_NO_TIMING);
  EXPECT_TRUE(stream.query());
  EXPECT_TRUE(event.query());
  Gate gate(stream);
  stream.record(event);
  EXPECT_FALSE(stream.query());
  EXPECT_FALSE(event.query());
  gate.open();
  event.synchronize();
  EXPECT_TRUE(event.query());
  stream.synchronize();
  EXPECT_TRUE(stream.query());
}

TEST_F(Order, HoldsAStreamUpForTheRecordThatItWaitedFor) {
  const Kernel add = kernel_of(kAddSource);
  const Stream second(context, -1000);
  const Stream third(context, 1000);
  auto values = zeros<int>(4);
  Event event(context);
  Gate gate(stream);
  fill(stream, values, 10);
  stream.record(event);
  second.wait(event);
  launch(add, {second, 1, 4}, values, 1);

  third.record(event);
  event.synchronize();
  event = {};
  EXPECT_FALSE(second.query());
  gate.open();
  EXPECT_THAT(download(second, values), Each(11));
}

TEST_F(Order, TimesTheWorkBetweenTwoEvents) {
  const Event start(context);
  const Event end(context);
  EXPECT_REFUSED(INVALID_STATE, "the start event was never recorded", start.elapsed_ms(end));
  stream.record(start);
  start.synchronize();
  const auto pause = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  check(cupola_stream_add_callback(stream.get(), pause, nullptr));
  stream.record(end);
  EXPECT_GE(start.elapsed_ms(end), 19.9);
  EXPECT_REFUSED(INVALID_VALUE, "CUPOLA_EVENT_NO_TIMING",
                 Event(context, CUPOLA_EVENT_NO_TIMING).elapsed_ms(end));
  EXPECT_REFUSED(INVALID_VALUE, "2 is not a set of CUPOLA_EVENT_ flags", Event(context, 2));
}

TEST_F(Order, RunsCallbacksInOrderWithTheStreamsWork) {
  Buffer<int> pinned(stream, 1, CUPOLA_MEMORY_PINNED);
  struct Log {
    const int* value;
    std::vector<int> seen;
  } log{pinned.slice().data()};
  const auto look = [](void* user) {
    static_cast<Log*>(user)->seen.push_back(*static_cast<Log*>(user)->value);
  };
  for (int i = 1; i <= 3; ++i) {
    fill(stream, pinned, i);
    check(cupola_stream_add_callback(stream.get(), look, &log));
  }
  stream.synchronize();
  EXPECT_THAT(log.seen, ElementsAre(1, 2, 3));
  EXPECT_REFUSED(INVALID_VALUE, "callback is a null pointer",
                 cupola_stream_add_callback(stream.get(), nullptr, nullptr));
}

TEST_F(Order, DefersReleasesAndRefusesDeviceCallsInsideACallback) {
  auto values = zeros<int>(4);
  Kernel add = kernel_of(kAddSource);
  Stream doomed(context);
  const Event done(context);
  std::function<void()> body = [&] {
    EXPECT_REFUSED(INVALID_STATE, "inside a stream's callback", stream.synchronize());
    EXPECT_REFUSED(INVALID_STATE, "inside a stream's callback", launch(add, {stream, 1, 4}, values, 1));
    EXPECT_REFUSED(INVALID_STATE, "inside a stream's callback", Buffer<int>(stream, 1));
    EXPECT_REFUSED(INVALID_STATE, "inside a stream's callback", Context("auto"));
    EXPECT_OK(values.slice(1, 2).address());
    EXPECT_OK(cupola_buffer_release(values.release()));
    EXPECT_OK(cupola_kernel_release(add.release()));
    EXPECT_OK(cupola_stream_release(doomed.release()));
  };
  Gate gate(doomed);
  check(cupola_stream_add_callback(
      doomed.get(), [](void* user) { (*static_cast<std::function<void()>*>(user))(); }, &body));
  doomed.record(done);
  gate.open();
  done.synchronize();
  EXPECT_FALSE(values);
  EXPECT_EQ(context.stats().bytes_in_use, 0);
}

}  // namespace
}  // namespace cupola::test
