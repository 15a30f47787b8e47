#include "backend/host/mpi/transport.h"

#include <climits>
#include <cmath>
#include <cstring>

#include "backend/host/checker/ledger.h"
#include "base/error.h"
#include "base/process.h"
#include "types/convert.h"

namespace cupola::host::mpi {
namespace {

using backend::Collective;
using backend::pointer_to;

// MPI's own operations leave open what a NaN and an overflow give. These give what NCCL's do.
template <class T, cupola_reduction Reduction>
T combined(T a, T b) {
  if constexpr (Reduction == CUPOLA_REDUCE_MIN || Reduction == CUPOLA_REDUCE_MAX) {
    if constexpr (std::is_floating_point_v<T>)
      return Reduction == CUPOLA_REDUCE_MIN ? std::fmin(a, b) : std::fmax(a, b);
    return Reduction == CUPOLA_REDUCE_MIN ? std::min(a, b) : std::max(a, b);
  } else {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    const auto x = static_cast<Wrapping>(+a);
    const auto y = static_cast<Wrapping>(+b);
    return static_cast<T>(Reduction == CUPOLA_REDUCE_PROD ? x * y : x + y);
  }
}

template <class T, cupola_reduction Reduction>
void combine(void* in, void* in_out, int* count, void* /*type*/) {  // NOLINT(readability-non-const-parameter)
  const T* others = static_cast<const T*>(in);
  T* own = static_cast<T*>(in_out);
  std::transform(others, others + *count, own, own, combined<T, Reduction>);
}

template <class T>
Combine combine_for(cupola_reduction reduction) {
  switch (reduction) {
    case CUPOLA_REDUCE_PROD: return combine<T, CUPOLA_REDUCE_PROD>;
    case CUPOLA_REDUCE_MIN: return combine<T, CUPOLA_REDUCE_MIN>;
    case CUPOLA_REDUCE_MAX: return combine<T, CUPOLA_REDUCE_MAX>;
    default: return combine<T, CUPOLA_REDUCE_SUM>;
  }
}

Combine combine_for(Type type, cupola_reduction reduction) {
  switch (type.id()) {
    case CUPOLA_I8: return combine_for<int8_t>(reduction);
    case CUPOLA_U8: return combine_for<uint8_t>(reduction);
    case CUPOLA_I32: return combine_for<int32_t>(reduction);
    case CUPOLA_U32: return combine_for<uint32_t>(reduction);
    case CUPOLA_I64: return combine_for<int64_t>(reduction);
    case CUPOLA_U64: return combine_for<uint64_t>(reduction);
    case CUPOLA_F32: return combine_for<float>(reduction);
    default: return combine_for<double>(reduction);
  }
}

template <class T>
void divide(std::byte* values, size_t count, int divisor) {
  for (T& value : std::span(reinterpret_cast<T*>(values), count)) value /= static_cast<T>(divisor);
}

void note_written(backend::Address address, size_t size) {
  if (checker::Ledger::is_in_use()) per_process<checker::Ledger>().note_fill(address, size);
}

void deliver(backend::Address destination, const std::byte* source, size_t size) {
  std::memcpy(pointer_to(destination), source, size);
  note_written(destination, size);
}

class Transport final : public backend::Transport {
 public:
  Transport(backend::Device& device, std::unique_ptr<Group> group)
      : backend::Transport(group->rank, group->size, group->timeout, device.create_event(false)),
        faults_(device.faults()),
        group_(std::move(group)),
        mpi_(group_->mpi) {}

  void check(const Collective& collective) override {
    require_running();
    uint64_t most = collective.reduces() ? collective.reduced_count() : collective.count;
    for (const Collective::Message& message : collective.messages) most = std::max(most, message.count);
    if (most > INT_MAX)
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, collective.name(), ": MPI takes at most ", INT_MAX,
           " numbers for each rank, not ", most);
  }

  void run(const Collective& collective, void* /*native_stream*/) override {
    try {
      require_running();
      if (collective.kind == Collective::Kind::exchange) return exchange(collective);
      if (collective.count > 0) collective.reduces() ? reduce(collective) : move(collective);
    } catch (const std::exception& error) {
      faults_.trip(error.what());
    }
  }

 private:
  void require_running() const {
    if (!mpi_.is_running()) fail(CUPOLA_ERROR_INVALID_STATE, "MPI has been finalized");
  }

  size_t pieces(bool is_split) const { return is_split ? static_cast<size_t>(size()) : 1; }

  void finish(Calls& calls, const Collective& collective) const {
    calls.finish(concat("rank ", rank(), "'s ", collective.name()), timeout());
  }

  void reduce(const Collective& collective) {
    const Type given = collective.reduced_type();
    const Type type = given.id() == CUPOLA_F16 || given.id() == CUPOLA_BF16 ? Type(CUPOLA_F32) : given;
    const size_t count = collective.reduced_count();
    const size_t source_count = count * pieces(collective.has_split_source());
    Calls calls(mpi_);
    std::byte* source = calls.room(source_count * type.size());
    std::byte* result = calls.room(count * type.size());
    convert(type, source, given, pointer_to(collective.source), source_count);
    const Handle element = calls.element_of(type.size());
    const Handle operation = calls.operation(combine_for(type, collective.reduction));
    const auto call = collective.has_split_source() ? mpi_.reduce_scatter : mpi_.all_reduce;
    calls.start([&](Handle* request) {
      return call(source, result, static_cast<int>(count), element, operation, group_->handle, request);
    });
    finish(calls, collective);
    if (collective.reduction == CUPOLA_REDUCE_MEAN)
      (type.id() == CUPOLA_F32 ? divide<float> : divide<double>)(result, count, size());
    convert(given, pointer_to(collective.destination), type, result, count);
    note_written(collective.destination, collective.piece_bytes());
  }

  void move(const Collective& collective) {
    const size_t piece = collective.piece_bytes();
    const size_t result_size = piece * pieces(collective.has_split_destination());
    const size_t element_size = Type(collective.type).size();
    const auto count = static_cast<int>(piece / element_size);
    Calls calls(mpi_);
    const Handle element = calls.element_of(element_size);
    std::byte* source =
        calls.copy_of(pointer_to(collective.source), piece * pieces(collective.has_split_source()));
    const bool is_broadcast = collective.kind == Collective::Kind::broadcast;
    std::byte* result = is_broadcast ? source : calls.room(result_size);
    calls.start([&](Handle* request) {
      if (is_broadcast)
        return mpi_.broadcast(result, count, element, collective.root, group_->handle, request);
      const auto call = collective.has_split_source() ? mpi_.all_to_all : mpi_.all_gather;
      return call(source, count, element, result, count, element, group_->handle, request);
    });
    finish(calls, collective);
    deliver(collective.destination, result, result_size);
  }

  void exchange(const Collective& collective) {
    Calls calls(mpi_);
    std::vector<std::pair<const Collective::Message*, const std::byte*>> arrivals;
    for (const Collective::Message& message : collective.messages) {
      if (message.count == 0) continue;
      const size_t element_size = Type(message.type).size();
      const auto count = static_cast<int>(message.bytes() / element_size);
      const Handle element = calls.element_of(element_size);
      std::byte* bytes = message.is_send ? calls.copy_of(pointer_to(message.address), message.bytes())
                                         : calls.room(message.bytes());
      if (!message.is_send) arrivals.emplace_back(&message, bytes);
      calls.start([&](Handle* request) {
        return message.is_send
                   ? mpi_.send(bytes, count, element, message.peer, 0, group_->handle, request)
                   : mpi_.receive(bytes, count, element, message.peer, 0, group_->handle, request);
      });
    }
    finish(calls, collective);
    for (const auto& [message, bytes] : arrivals) deliver(message->address, bytes, message->bytes());
  }

  backend::FaultLatch& faults_;
  const std::unique_ptr<Group> group_;
  const Library& mpi_;
};

}  // namespace

std::shared_ptr<backend::Transport> connect(backend::Device& device, std::unique_ptr<Group> group) {
  Library& mpi = group->mpi;
  int level = 0;
  mpi.check(mpi.query_thread(&level));
  if (level < mpi.constants.thread_multiple) {
    fail(CUPOLA_ERROR_UNSUPPORTED,
         "the host's streams call MPI from threads of their own; initialize it with MPI_Init_thread and "
         "MPI_THREAD_MULTIPLE");
  }
  auto transport = std::make_shared<Transport>(device, std::move(group));
  mpi.drain_at_the_end(transport);
  return transport;
}

}  // namespace cupola::host::mpi
