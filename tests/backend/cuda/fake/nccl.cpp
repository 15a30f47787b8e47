#include "backend/cuda/fake/nccl.h"

#include <dlfcn.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "backend/cuda/fake/control.h"
#include "backend/cuda/nccl_api.h"

namespace cupola::fake::nccl {
namespace {

using cuda::NcclHandle;
using cuda::StreamHandle;

constexpr int kInvalidUsage = 5;
constexpr int kRemoteError = 6;

struct World {
  std::mutex mutex;
  std::condition_variable changed;
  Peers peers = Peers::answer;
  std::vector<std::string> calls;
  void* stream = nullptr;
  std::vector<Hold> holds;
};

World& world() {
  static auto* const one = new World;
  return *one;
}

std::string text_of(const void* pointer) { return std::to_string(reinterpret_cast<uintptr_t>(pointer)); }
std::string text_of(std::integral auto number) { return std::to_string(number); }

int note(const char* name, void* stream, auto... arguments) {
  const bool has_context = !context_stack().empty();
  std::unique_lock lock(world().mutex);
  std::string text = name;
  ((text += ' ' + text_of(arguments)), ...);
  world().calls.push_back(text);
  if (stream == nullptr) return 0;
  world().stream = stream;
  const Peers peers = world().peers;
  if (peers == Peers::hold_the_stream || peers == Peers::report_their_death)
    world().holds.push_back(hold(stream));
  world().changed.wait(lock, [] { return world().peers != Peers::hold_the_call; });
  if (peers == Peers::refuse || !has_context) return kInvalidUsage;
  launch_foreign(stream, name);
  return 0;
}

}  // namespace

std::string library_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&set_peers), &self);
  return self.dli_fname;
}

void set_peers(Peers peers) {
  const std::scoped_lock lock(world().mutex);
  world().peers = peers;
  world().holds.clear();
  world().changed.notify_all();
}

std::vector<std::string> take_calls() {
  const std::scoped_lock lock(world().mutex);
  return std::exchange(world().calls, {});
}

bool was_aborted() {
  const std::scoped_lock lock(world().mutex);
  return std::ranges::count(world().calls, "abort") > 0;
}

void* latest_stream() {
  const std::scoped_lock lock(world().mutex);
  return world().stream;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* ncclGetErrorString(int result) {
  return result == kRemoteError ? "remote process exited" : "invalid usage";
}
const char* ncclGetLastError(NcclHandle /*communicator*/) { return "the details\n"; }
int ncclGetVersion(int* version) { return *version = 22809, 0; }
int ncclGetUniqueId(cuda::NcclId* id) { return id->fill(std::byte{7}), 0; }

int ncclCommInitRank(NcclHandle* communicator, int size, cuda::NcclId id, int rank) {
  const bool has_context = !context_stack().empty();
  {
    std::unique_lock lock(world().mutex);
    world().changed.wait(lock, [] { return world().peers != Peers::never_join; });
  }
  *communicator = reinterpret_cast<NcclHandle>(&world());
  return has_context ? note("create", nullptr, size, static_cast<int>(id.back()), rank) : kInvalidUsage;
}

int ncclCommDestroy(NcclHandle /*communicator*/) { return note("destroy", nullptr); }

int ncclCommAbort(NcclHandle /*communicator*/) {
  note("abort", nullptr);
  set_peers(Peers::answer);
  return 0;
}

int ncclCommGetAsyncError(NcclHandle /*communicator*/, int* result) {
  const std::scoped_lock lock(world().mutex);
  *result = world().peers == Peers::report_their_death ? kRemoteError : 0;
  return 0;
}

int ncclGroupStart() { return note("start", nullptr); }
int ncclGroupEnd() { return note("end", nullptr); }

int ncclAllReduce(const void* from, void* to, size_t count, int type, int op, NcclHandle /*communicator*/,
                  StreamHandle stream) {
  return note("all_reduce", stream, from, to, count, type, op);
}
int ncclReduceScatter(const void* from, void* to, size_t count, int type, int op, NcclHandle /*communicator*/,
                      StreamHandle stream) {
  return note("reduce_scatter", stream, from, to, count, type, op);
}
int ncclAllGather(const void* from, void* to, size_t count, int type, NcclHandle /*communicator*/,
                  StreamHandle stream) {
  return note("all_gather", stream, from, to, count, type);
}
int ncclBroadcast(const void* from, void* to, size_t count, int type, int root, NcclHandle /*communicator*/,
                  StreamHandle stream) {
  return note("broadcast", stream, from, to, count, type, root);
}
int ncclSend(const void* from, size_t count, int type, int peer, NcclHandle /*communicator*/,
             StreamHandle stream) {
  return note("send", stream, from, count, type, peer);
}
int ncclRecv(void* to, size_t count, int type, int peer, NcclHandle /*communicator*/, StreamHandle stream) {
  return note("receive", stream, to, count, type, peer);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace cupola::fake::nccl
