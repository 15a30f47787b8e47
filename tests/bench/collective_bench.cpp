// all_reduce against bare NCCL, between two processes. They share the first GPU, and talk over a local
// socket.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cupola/cupola.hpp>

#include "backend/command.h"
#include "backend/cuda/nccl_api.h"
#include "bench/bare_driver.h"
#include "bench/measure.h"

namespace cupola::bench {
namespace {

constexpr int kRanks = 2;
// A rank whose partner has failed would otherwise wait for ever.
constexpr unsigned kSecondsAllowed = 120;

// In memory that both processes share.
struct Meeting {
  pthread_barrier_t barrier;
  CommunicatorId our_id;
  NcclId their_id;

  void wait() { pthread_barrier_wait(&barrier); }
};

// The same file that Cupola loads.
struct BareNccl {
  void* library = dlopen(dependency_info(CUPOLA_DEPENDENCY_NCCL).path, RTLD_NOW);
#define CUPOLA_BARE_ENTRY(member, symbol, params) \
  std::add_pointer_t<int params> member = reinterpret_cast<decltype(member)>(dlsym(library, #symbol));
  CUPOLA_NCCL_ENTRY_POINTS(CUPOLA_BARE_ENTRY)
#undef CUPOLA_BARE_ENTRY
};

class Rank {
 public:
  Rank(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {
    if (rank == 0) {
      meeting.our_id = Communicator::create_id();
      succeed(nccl_.create_id(&meeting.their_id));
      print_heading(context_.device().name + std::string(", two ranks"), "NCCL");
    }
    meeting.wait();
    ours_ = Communicator::from_id(context_, meeting.our_id, rank, kRanks);
    bare_.with_context([&] { succeed(nccl_.create(&theirs_, kRanks, meeting.their_id, rank)); });
  }

  void all_reduce(const std::string& name, size_t bytes, int batch, int rounds) {
    const size_t count = bytes / sizeof(float);
    const Buffer<float> source = to_buffer(stream_, std::vector<float>(count, static_cast<float>(rank_ + 1)));
    Buffer<float> our_sums(stream_, count);
    const Buffer<float> their_sums(stream_, count);
    stream_.synchronize();
    const void* from = backend::pointer_to(source.slice().address());
    void* to = backend::pointer_to(their_sums.slice().address());

    for (const bool to_completion : {true, false}) {
      const auto time_batch = [&](const auto& call, const auto& wait) {
        meeting_.wait();
        const double seconds = seconds_of([&] {
          for (int i = 0; i < batch; ++i) call();
          if (to_completion) wait();
        });
        wait();
        return seconds / batch;
      };
      const Sample ours = [&] {
        return time_batch([&] { ours_.all_reduce(stream_, our_sums, source); },
                          [&] { stream_.synchronize(); });
      };
      const Sample peer = [&] {
        double seconds = 0;
        bare_.with_context([&] {
          seconds = time_batch(
              [&] { succeed(nccl_.all_reduce(from, to, count, kNcclF32, kNcclSum, theirs_, bare_.stream)); },
              [&] { ok(bare_.stream_synchronize(bare_.stream)); });
        });
        return seconds;
      };
      const Comparison times = compare(rounds, ours, peer);
      if (rank_ == 0)
        print_time("all_reduce of " + name + (to_completion ? ", to completion" : ", the call alone"), times);
    }
    const std::vector<float> expected(count, 1 + 2);
    expect(download(stream_, our_sums) == expected && download(stream_, their_sums) == expected, "the sums");
  }

  void close() { succeed(nccl_.destroy(theirs_)); }

 private:
  static void succeed(int result) {
    if (result != 0) throw std::runtime_error("NCCL gave error " + std::to_string(result));
  }

  Meeting& meeting_;
  const int rank_;
  const Context context_{"cuda:0"};
  const Stream stream_{context_};
  const BareDriver bare_;
  const BareNccl nccl_;
  Communicator ours_;
  NcclHandle theirs_ = nullptr;
};

void run() {
  auto& meeting = *static_cast<Meeting*>(
      mmap(nullptr, sizeof(Meeting), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  pthread_barrierattr_t attributes;
  pthread_barrierattr_init(&attributes);
  pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&meeting.barrier, &attributes, kRanks);

  const pid_t child = fork();
  alarm(kSecondsAllowed);
  // NCCL lets two ranks share a GPU if it takes them for different machines.
  setenv("NCCL_HOSTID", child == 0 ? "second" : "first", 1);
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  setenv("NCCL_IB_DISABLE", "1", 1);
  Rank rank(meeting, child == 0 ? 1 : 0);
  rank.all_reduce("4 KiB", size_t{4} << 10, 10, 30);
  rank.all_reduce("64 MiB", size_t{64} << 20, 1, 20);
  rank.close();
  int status = 0;
  expect(child == 0 || (waitpid(child, &status, 0) == child && status == 0), "the second rank's");
}

}  // namespace
}  // namespace cupola::bench

int main() { return cupola::bench::run_main(cupola::bench::run); }
