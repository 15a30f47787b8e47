// What Cupola asks of NCCL, and what it does when ranks are missing. The numbers are those of nccl.h.
#include <chrono>
#include <cstdlib>
#include <thread>

#include "backend/cuda/fake/nccl.h"
#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

using fake::nccl::Peers;
using testing::ElementsAre;

class DriverCollectives : public OnFakeDriver {
 protected:
  void SetUp() override { setenv("CUPOLA_NCCL", fake::nccl::library_path().c_str(), 1); }
};

Communicator second_of_two(const Gpu& gpu, double timeout = 0) {
  Communicator world = Communicator::from_id(gpu.context, Communicator::create_id(), 1, 2, timeout);
  fake::nccl::take_calls();
  fake::take_launches();
  return world;
}

std::string nccl_call(std::string name, std::initializer_list<uint64_t> arguments) {
  for (const uint64_t argument : arguments) name += ' ' + std::to_string(argument);
  return name;
}

// A wait on the fake driver would let a held stream run.
void poll_until_it_fails(const Stream& stream) {
  for (int i = 0; i < 6000 && !stream.query(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

TEST_F(DriverCollectives, QueueOnTheStreamWithNoWait) {
  const Gpu gpu;
  const Communicator world = second_of_two(gpu);
  Buffer<int> a(gpu.stream, 6);
  Buffer<int> b(gpu.stream, 6);
  const uint64_t from = address_of(a);
  const uint64_t to = address_of(b);
  EXPECT_THAT(calls_of([&] {
                world.all_reduce(gpu.stream, b, a, CUPOLA_REDUCE_MAX);
                world.reduce_scatter(gpu.stream, b.slice().subslice(0, 3), a, CUPOLA_REDUCE_MIN);
                world.all_gather(gpu.stream, b, a.slice().subslice(0, 3));
                world.broadcast(gpu.stream, b, a, 1);
              }),
              never_wait());
  EXPECT_THAT(fake::nccl::take_calls(), ElementsAre(nccl_call("all_reduce", {from, to, 6, 2, 2}),
                                                    nccl_call("reduce_scatter", {from, to, 3, 2, 3}),
                                                    nccl_call("all_gather", {from, to, 12, 1}),
                                                    nccl_call("broadcast", {from, to, 24, 1, 1})));
  EXPECT_EQ(fake::nccl::latest_stream(), native(gpu.stream));

  world.all_to_all(gpu.stream, b, a);
  EXPECT_THAT(fake::nccl::take_calls(),
              ElementsAre("start", nccl_call("send", {from, 12, 1, 0}), nccl_call("receive", {to, 12, 1, 0}),
                          nccl_call("send", {from + 12, 12, 1, 1}), nccl_call("receive", {to + 12, 12, 1, 1}),
                          "end"));

  const auto numbers = b.slice().reinterpret<std::complex<float>>();
  world.all_reduce(gpu.stream, numbers, numbers, CUPOLA_REDUCE_MEAN);
  EXPECT_THAT(fake::nccl::take_calls(), ElementsAre(nccl_call("all_reduce", {to, to, 6, 7, 4})));
}

TEST_F(DriverCollectives, KeepTheirCommunicatorUntilTheyHaveRun) {
  const Gpu gpu;
  Buffer<int> a(gpu.stream, 1);
  fake::Hold held = hold(gpu.stream);
  second_of_two(gpu).all_reduce(gpu.stream, a, a);
  gpu.poll();
  EXPECT_THAT(fake::nccl::take_calls(), testing::Not(Contains("destroy")));
  held.reset();
  gpu.poll();
  EXPECT_THAT(fake::nccl::take_calls(), ElementsAre("destroy"));
}

TEST_F(DriverCollectives, AreNodesOfAGraphThatKeepsTheirCommunicator) {
  const Gpu gpu;
  const Stream side(gpu.context);
  const Event event(gpu.context);
  Buffer<int> a(gpu.stream, 1);
  Buffer<int> b(gpu.stream, 1);
  Communicator world = second_of_two(gpu);
  Graph graph = Graph::capture(gpu.stream, [&] {
    gpu.stream.record(event);
    side.wait(event);
    world.all_reduce(gpu.stream, a, a);
    world.broadcast(side, b, b, 0);
    world.exchange(side, {}, {});
    side.record(event);
    gpu.stream.wait(event);
    gpu.use(b);
  });
  world = {};
  gpu.poll();
  EXPECT_THAT(fake::nccl::take_calls(), testing::Not(Contains("destroy")));

  // Only their communicator orders the first two, which are on different streams.
  std::vector<std::pair<std::string, std::vector<size_t>>> nodes;
  for (const fake::Node& node : fake::nodes_of(graph.native())) nodes.emplace_back(node.kind, node.after);
  EXPECT_EQ(nodes, (decltype(nodes){{"all_reduce", {}}, {"broadcast", {0}}, {"touch", {0, 1}}}));

  EXPECT_THAT(fake::take_launches(), IsEmpty());
  graph.replay(gpu.stream);
  graph.replay(gpu.stream);
  gpu.stream.synchronize();
  EXPECT_EQ(std::ranges::count(fake::take_launches(), "broadcast", &fake::Launch::kernel), 2);
  EXPECT_THAT(fake::nccl::take_calls(), IsEmpty());
  graph = {};
  gpu.poll();
  EXPECT_THAT(fake::nccl::take_calls(), ElementsAre("destroy"));
}

TEST_F(DriverCollectives, TimeOutInAReplay) {
  with_new_driver([] {
    const Gpu gpu;
    const Communicator world = second_of_two(gpu, 0.5);
    Buffer<int> a(gpu.stream, 1);
    const Graph graph = Graph::capture(gpu.stream, [&] { world.all_reduce(gpu.stream, a, a); });
    const fake::Hold held = hold(gpu.stream);
    EXPECT_REFUSED(DEVICE_FAULT, "rank 1's all_reduce timed out after 0.5 s",
                   (graph.replay(gpu.stream), poll_until_it_fails(gpu.stream)));
  });
}

TEST_F(DriverCollectives, JoinAllTheGpusOfAProcess) {
  std::vector<Context> contexts;
  for (const char* name : {"cuda:1", "cuda:0"}) contexts.emplace_back(name);
  const std::vector<Communicator> ranks = Communicator::create_all(contexts);
  EXPECT_THAT(fake::nccl::take_calls(), testing::IsSupersetOf({"create 2 7 0", "create 2 7 1"}));
  const Gpu gpu("cuda:0");
  Buffer<int> a(gpu.stream, 1);
  EXPECT_EQ(ranks.at(1).rank(), 1);
  ranks[1].all_reduce(gpu.stream, a, a);
  EXPECT_THROW(ranks[0].all_reduce(gpu.stream, a, a), Error);
  contexts.emplace_back("cuda:0");
  EXPECT_REFUSED(INVALID_VALUE, "a GPU of its own, which cuda:0 is not", Communicator::create_all(contexts));
}

TEST_F(DriverCollectives, PassOnWhatNcclRefusesAndGoOn) {
  const Gpu gpu;
  const Communicator world = second_of_two(gpu);
  Buffer<int> a(gpu.stream, 1);
  fake::nccl::set_peers(Peers::refuse);
  EXPECT_REFUSED(COMMUNICATION, "NCCL failed: invalid usage: the details", world.send(gpu.stream, a, 0));
  EXPECT_EQ(fake::nccl::take_calls().back(), "end");
  fake::nccl::set_peers(Peers::answer);
  world.send(gpu.stream, a, 0);
}

TEST_F(DriverCollectives, DoNotTimeOutOnceTheyAreDone) {
  with_new_driver([] {
    const Gpu gpu;
    const Communicator world = second_of_two(gpu, 0.5);
    Buffer<int> a(gpu.stream, 1);
    world.all_reduce(gpu.stream, a, a);
    const fake::Hold later_work = hold(gpu.stream);
    std::this_thread::sleep_for(std::chrono::seconds(1));
    EXPECT_FALSE(gpu.stream.query());
  });
}

TEST_F(DriverCollectives, GiveAStatusIfARankNeverJoins) {
  with_new_driver([] {
    fake::nccl::set_peers(Peers::never_join);
    EXPECT_REFUSED(COMMUNICATION, "making the communicator timed out after 0.1 s", second_of_two(Gpu(), 0.1));
  });
}

void expect_abort_and_fault(Peers peers, double timeout, const char* words) {
  with_new_driver([&] {
    {
      const Gpu gpu;
      const Communicator world = second_of_two(gpu, timeout);
      Buffer<int> a(gpu.stream, 1);
      fake::nccl::set_peers(peers);
      EXPECT_REFUSED(DEVICE_FAULT, words,
                     (world.all_reduce(gpu.stream, a, a), poll_until_it_fails(gpu.stream)));
      EXPECT_REFUSED(DEVICE_FAULT, words, download(gpu.stream, a));
      for (int i = 0; i < 6000 && !fake::nccl::was_aborted(); ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      EXPECT_TRUE(fake::nccl::was_aborted());
    }
    EXPECT_THAT(fake::nccl::take_calls(), testing::Not(Contains("destroy")));
  });
}

TEST_F(DriverCollectives, TimeOutOnTheStream) {
  expect_abort_and_fault(Peers::hold_the_stream, 0.5, "rank 1's all_reduce timed out after 0.5 s");
}

TEST_F(DriverCollectives, TimeOutInTheCallThatConnects) {
  expect_abort_and_fault(Peers::hold_the_call, 0.5, "rank 1's all_reduce timed out after 0.5 s");
}

TEST_F(DriverCollectives, FailAtOnceIfNcclKnowsThatARankHasDied) {
  expect_abort_and_fault(Peers::report_their_death, 600,
                         "rank 1's all_reduce: NCCL failed: remote process exited");
}

}  // namespace
}  // namespace cupola::test
