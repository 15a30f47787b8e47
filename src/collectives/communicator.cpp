#include "collectives/communicator.h"

#include <future>

#include "array/launch/engine.h"
#include "array/launch/memory.h"
#include "runtime/checking/agreement.h"
#include "runtime/checking/checks.h"
#include "runtime/devices.h"

namespace cupola {
namespace {

backend::Seconds timeout_of(const Communicator::Options& options) {
  constexpr double kDefault = 600;
  constexpr double kLongest = 1e9;  // which a clock can still add
  if (!(options.timeout_seconds >= 0))
    fail(CUPOLA_ERROR_INVALID_VALUE, "a time-out must be positive, not ", options.timeout_seconds);
  return backend::Seconds(options.timeout_seconds == 0 ? kDefault
                                                       : std::min(options.timeout_seconds, kLongest));
}

void check_id_size(size_t size) {
  if (size != sizeof(CommunicatorId))
    fail(CUPOLA_ERROR_INVALID_VALUE, "a communicator's id has ", sizeof(CommunicatorId), " bytes, not ",
         size);
}

}  // namespace

std::shared_ptr<Communicator> Communicator::from_mpi(const std::shared_ptr<Context>& context,
                                                     uint64_t mpi_communicator, const Options& options) {
  return std::make_shared<Communicator>(
      context, connect_by_mpi(context->device(), mpi_communicator, timeout_of(options)));
}

void Communicator::create_id(std::span<std::byte> id) {
  check_id_size(id.size());
  std::ranges::copy(create_communicator_id(), id.begin());
}

std::shared_ptr<Communicator> Communicator::from_id(const std::shared_ptr<Context>& context,
                                                    std::span<const std::byte> id, int rank, int size,
                                                    const Options& options) {
  check_id_size(id.size());
  if (rank < 0 || rank >= size) fail(CUPOLA_ERROR_OUT_OF_RANGE, "there is no rank ", rank, " among ", size);
  CommunicatorId whole;
  std::ranges::copy(id, whole.begin());
  return std::make_shared<Communicator>(
      context, connect_by_id(context->device(), whole, rank, size, timeout_of(options)));
}

std::vector<std::shared_ptr<Communicator>> Communicator::create_all(
    std::span<const std::shared_ptr<Context>> contexts, const Options& options) {
  if (contexts.empty()) fail(CUPOLA_ERROR_INVALID_VALUE, "a communicator needs at least one GPU");
  std::set<std::string_view> names;
  for (const std::shared_ptr<Context>& context : contexts) {
    context->device().require_usable();
    const std::string_view name = context->device().info().id;
    if (!context->device().is_gpu() || !names.insert(name).second)
      fail(CUPOLA_ERROR_INVALID_VALUE, "each rank needs a GPU of its own, which ", name, " is not");
  }
  const CommunicatorId id = create_communicator_id();
  const auto size = static_cast<int>(contexts.size());
  std::vector<std::future<std::shared_ptr<Communicator>>> joining;
  joining.reserve(contexts.size());
  for (int rank = 0; rank < size; ++rank) {
    joining.push_back(std::async(std::launch::async, [&, rank] {
      return from_id(contexts[static_cast<size_t>(rank)], id, rank, size, options);
    }));
  }
  std::vector<std::shared_ptr<Communicator>> all;
  all.reserve(joining.size());
  for (auto& each : joining) all.push_back(each.get());
  return all;
}

Communicator::Communicator(const std::shared_ptr<Context>& context,
                           std::shared_ptr<backend::Transport> transport)
    : device_(context->device()), transport_(std::move(transport)) {
  const std::shared_ptr<Stream> stream = Stream::create(context, 0);
  turn_ = Buffer::create(*stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), 1);
  checking::agree_on_mode(*stream, *transport_);
  const array::Engine::Lock lock(device_);
  array::Memory::of(*turn_);
}

Communicator::~Communicator() { device_.reclaimer().retire(uses_.timelines(), std::move(transport_)); }

void Communicator::submit(Stream& stream, const backend::Collective& collective,
                          std::vector<HeldBuffer> buffers, const checking::WorkRef& work) {
  if (stream.is_capturing()) {
    buffers.push_back({turn_, CUPOLA_ACCESS_WRITE});
    return stream.record(
        {.command = collective, .buffers = std::move(buffers), .retained = transport_, .work = work});
  }
  stream.require_running("a collective");
  for (const auto& [buffer, access] : buffers) buffer->access(stream, access);
  turn_->access(stream, CUPOLA_ACCESS_WRITE);
  uses_.note(stream.timeline());
  checking::admit(stream, work);
  if (device_.is_checking()) checking::agree(stream, collective);
  stream.queue().submit(collective);
}

}  // namespace cupola
