#pragma once

#include <cupola/communicator.h>

#include "runtime/buffer.h"

namespace cupola {

// One rank. It puts collectives that have been checked in one order, and keeps their transport alive.
class Communicator : Immovable {
 public:
  using Handle = cupola_communicator;
  static constexpr HandleKind kHandleKind = HandleKind::communicator;
  using Options = cupola_communicator_options;

  static std::shared_ptr<Communicator> from_mpi(const std::shared_ptr<Context>& context,
                                                uint64_t mpi_communicator, const Options& options);
  static std::shared_ptr<Communicator> from_id(const std::shared_ptr<Context>& context,
                                               std::span<const std::byte> id, int rank, int size,
                                               const Options& options);
  static std::vector<std::shared_ptr<Communicator>> create_all(
      std::span<const std::shared_ptr<Context>> contexts, const Options& options);
  static void create_id(std::span<std::byte> id);

  Communicator(const std::shared_ptr<Context>& context, std::shared_ptr<backend::Transport> transport);
  ~Communicator();

  Device& device() const { return device_; }
  backend::Transport& transport() const { return *transport_; }
  int rank() const { return transport_->rank(); }
  int size() const { return transport_->size(); }

  // Queues or records it. `work` is null outside the checking mode.
  void submit(Stream& stream, const backend::Collective& collective, std::vector<HeldBuffer> buffers,
              const checking::WorkRef& work);

 private:
  Device& device_;
  std::shared_ptr<backend::Transport> transport_;
  // Each collective counts as a write to this byte, which counts as an array's. Cupola orders such writes
  // across streams, within a capture, and with each replay of a graph or of a function under jit.
  std::shared_ptr<Buffer> turn_;
  StreamUses uses_;
};

}  // namespace cupola
