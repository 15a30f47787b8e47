#include "backend/cuda/nccl.h"

#include <condition_variable>
#include <cstdlib>
#include <future>
#include <thread>

#include "backend/cuda/dependencies.h"
#include "backend/cuda/device.h"
#include "backend/cuda/math_library.h"
#include "backend/cuda/primary_context.h"
#include "base/process.h"
#include "base/weak_list.h"

namespace cupola::cuda {
namespace {

using backend::Collective;

struct Nccl : Immovable {
  explicit Nccl(const std::string& path) : file(path) {
    file.keep_loaded();
#define CUPOLA_NCCL_RESOLVE(member, symbol, params) file.resolve(member, #symbol);
    CUPOLA_NCCL_ENTRY_POINTS(CUPOLA_NCCL_RESOLVE)
#undef CUPOLA_NCCL_RESOLVE
    file.resolve(error_name, "ncclGetErrorString");
    file.resolve(last_error, "ncclGetLastError");
  }

  static const Nccl& get() {
    struct Loaded {
      std::mutex mutex;
      std::unique_ptr<Nccl> library;
    };
    Loaded& loaded = per_process<Loaded>();
    const CompileTarget target = first_gpu_or_any();
    const std::scoped_lock lock(loaded.mutex);
    if (loaded.library == nullptr)
      kNccl.open_first(target,
                       [&](const std::string& path) { loaded.library = std::make_unique<Nccl>(path); });
    return *loaded.library;
  }

  std::string describe(int result) const {
    return concat("NCCL failed: ", error_name(result), ": ", trim(last_error(nullptr)));
  }
  void check(int result) const {
    if (result != 0) fail(CUPOLA_ERROR_COMMUNICATION, describe(result));
  }

  SharedLibrary file;
#define CUPOLA_NCCL_DECLARE(member, symbol, params) std::add_pointer_t<int params> member = nullptr;
  CUPOLA_NCCL_ENTRY_POINTS(CUPOLA_NCCL_DECLARE)
#undef CUPOLA_NCCL_DECLARE
  const char* (*error_name)(int) = nullptr;
  const char* (*last_error)(NcclHandle) = nullptr;
};

int nccl_type(Type type) {
  switch (type.id()) {
    case CUPOLA_I8: return kNcclI8;
    case CUPOLA_I32: return kNcclI32;
    case CUPOLA_U32: return kNcclU32;
    case CUPOLA_I64: return kNcclI64;
    case CUPOLA_U64: return kNcclU64;
    case CUPOLA_F16: return kNcclF16;
    case CUPOLA_BF16: return kNcclBf16;
    case CUPOLA_F32: return kNcclF32;
    case CUPOLA_F64: return kNcclF64;
    default: return kNcclU8;
  }
}

int nccl_operation(cupola_reduction reduction) {
  switch (reduction) {
    case CUPOLA_REDUCE_PROD: return kNcclProd;
    case CUPOLA_REDUCE_MIN: return kNcclMin;
    case CUPOLA_REDUCE_MAX: return kNcclMax;
    case CUPOLA_REDUCE_MEAN: return kNcclMean;
    default: return kNcclSum;
  }
}

// NCCL's calls that wait for other ranks have no time-out. So `call` gets a thread, which is left to it if
// it takes too long. Gives whether it ended.
bool ends_within(backend::Seconds timeout, std::function<void()> call) {
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(call));
  std::future<void> end = task->get_future();
  start_thread("cupola-nccl", [task] { (*task)(); });
  if (end.wait_for(timeout) != std::future_status::ready) return false;
  end.get();
  return true;
}

// NCCL's kernels wait for ever for a rank that has gone. So a thread watches, and aborts them.
class NcclTransport final : public backend::Transport {
 public:
  NcclTransport(backend::Device& device, const NcclId& id, int rank, int size, backend::Seconds timeout)
      : Transport(rank, size, timeout, device.create_event(false)),
        context_(context_of(device)),
        faults_(device.faults()) {
    const auto made = std::make_shared<NcclHandle>();
    const bool is_made = ends_within(timeout, [&nccl = nccl_, &context = context_, made, id, rank, size] {
      const PrimaryContext::Current current(context);
      nccl.check(nccl.create(made.get(), size, id, rank));
    });
    if (!is_made)
      fail(CUPOLA_ERROR_COMMUNICATION, backend::describe_timeout("making the communicator", timeout));
    handle_ = *made;
    start_thread("cupola-watchdog", [this, stopped = stopped_] {
      watch();
      stopped->set_value();
    });
  }

  ~NcclTransport() override {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
      closing_.notify_one();
    }
    stopped_->get_future().wait();
    if (is_aborted_) return;
    quietly([&] {
      ends_within(timeout(),
                  [end = faults_.tripped() ? nccl_.abort : nccl_.destroy, handle = handle_] { end(handle); });
    });
  }

  void run(const Collective& collective, void* native_stream) override {
    const PrimaryContext::Current current(context_);
    name_ = collective.name();
    latest_ = Clock::now();
    // The first call of a kind connects to the other ranks, and so waits for them.
    is_calling_ = true;
    const int result = is_aborted_ ? 0 : call(collective, static_cast<StreamHandle>(native_stream));
    is_calling_ = false;
    faults_.check();
    nccl_.check(result);
  }

  void follow(backend::Queue& queue) override {
    latest_ = Clock::now();
    Transport::follow(queue);
  }

 private:
  using Clock = std::chrono::steady_clock;

  int call(const Collective& collective, StreamHandle stream) const {
    using enum Collective::Kind;
    if (collective.kind == exchange) return call_together(collective.messages, stream);
    if (collective.count == 0) return 0;
    const void* source = backend::pointer_to(collective.source);
    void* destination = backend::pointer_to(collective.destination);
    if (collective.reduces()) {
      return (collective.kind == all_reduce ? nccl_.all_reduce : nccl_.reduce_scatter)(
          source, destination, collective.reduced_count(), nccl_type(collective.reduced_type()),
          nccl_operation(collective.reduction), handle_, stream);
    }
    const size_t bytes = collective.piece_bytes();
    if (collective.kind == all_gather)
      return nccl_.all_gather(source, destination, bytes, kNcclU8, handle_, stream);
    if (collective.kind == broadcast)
      return nccl_.broadcast(source, destination, bytes, kNcclU8, collective.root, handle_, stream);
    // NCCL has had an all-to-all of its own only since 2.28.
    std::vector<Collective::Message> messages;
    for (int peer = 0; peer < size(); ++peer) {
      const size_t offset = static_cast<size_t>(peer) * bytes;
      messages.push_back({true, peer, CUPOLA_U8, bytes, collective.source + offset});
      messages.push_back({false, peer, CUPOLA_U8, bytes, collective.destination + offset});
    }
    return call_together(messages, stream);
  }

  int call_together(std::span<const Collective::Message> messages, StreamHandle stream) const {
    if (const int result = nccl_.group_start(); result != 0) return result;
    int result = 0;
    for (const Collective::Message& message : messages) {
      if (result != 0 || message.count == 0) continue;
      void* bytes = backend::pointer_to(message.address);
      result = message.is_send
                   ? nccl_.send(bytes, message.bytes(), kNcclU8, message.peer, handle_, stream)
                   : nccl_.receive(bytes, message.bytes(), kNcclU8, message.peer, handle_, stream);
    }
    const int of_all = nccl_.group_end();
    return result != 0 ? result : of_all;
  }

  // The time runs from the latest call. A host that runs ahead stops once the stream is full, or at a wait.
  std::optional<std::string> find_problem() {
    const Clock::time_point latest = latest_;
    const bool is_late = Clock::now() - latest > timeout();
    int result = 0;
    nccl_.get_error(handle_, &result);
    if ((result == 0 && !is_late) || (!is_calling_ && latest == known_done_)) return std::nullopt;
    // A rank that has gone is no problem until a collective needs it.
    if (!is_calling_ && end().done()) return known_done_ = latest, std::nullopt;
    if (latest != latest_.load()) return std::nullopt;
    const std::string what = concat("rank ", rank(), "'s ", name_.load());
    return result != 0 ? concat(what, ": ", nccl_.describe(result))
                       : backend::describe_timeout(what, timeout());
  }

  void watch() {
    const auto pause = std::min(timeout() / 4, backend::Seconds(0.25));
    std::unique_lock lock(mutex_);
    while (!closing_.wait_for(lock, pause, [&] { return is_closing_; })) {
      quietly([&] {
        if (const auto problem = find_problem()) faults_.trip(*problem);
      });
      // After any other fault too, the ranks that wait for this one should hear of it.
      if (!faults_.tripped()) continue;
      // The fault comes first, so that no wait that the abort ends can succeed.
      is_aborted_ = true;
      nccl_.abort(handle_);
      return;
    }
  }

  const Nccl& nccl_ = Nccl::get();
  const PrimaryContext& context_;
  backend::FaultLatch& faults_;
  NcclHandle handle_ = nullptr;

  std::atomic<const char*> name_ = "collective";
  std::atomic<Clock::time_point> latest_{};
  std::atomic<bool> is_calling_ = false;
  std::atomic<bool> is_aborted_ = false;
  Clock::time_point known_done_;  // only the watching thread uses it

  std::mutex mutex_;
  std::condition_variable closing_;
  bool is_closing_ = false;
  const std::shared_ptr<std::promise<void>> stopped_ = std::make_shared<std::promise<void>>();
};

}  // namespace

backend::Dependency nccl_dependency() {
  const Nccl& nccl = Nccl::get();
  int version = 0;
  nccl.check(nccl.get_version(&version));
  return {nccl.file.path(), concat(version / 10000, '.', version / 100 % 100, '.', version % 100)};
}

NcclId create_nccl_id() {
  NcclId id{};
  Nccl::get().check(Nccl::get().create_id(&id));
  return id;
}

std::shared_ptr<backend::Transport> connect(backend::Device& device, const NcclId& id, int rank, int size,
                                            backend::Seconds timeout) {
  using Transports = WeakList<NcclTransport>;
  auto transport = std::make_shared<NcclTransport>(device, id, rank, size, timeout);
  per_process<Transports>().add(transport);
  // The driver and NCCL have registered theirs by now, and so this runs before them.
  [[maybe_unused]] static const int registered = std::atexit([] {
    quietly([] {
      for (const auto& each : per_process<Transports>().alive()) each->drain();
    });
  });
  return transport;
}

}  // namespace cupola::cuda
