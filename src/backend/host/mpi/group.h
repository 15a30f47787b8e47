#pragma once

#include <list>

#include "backend/host/mpi/library.h"

namespace cupola::host::mpi {

// Calls that are under way, and all that MPI may touch until they end. MPI cannot take a call back, so after
// a time-out it keeps all this. That is why it works on copies, and never on a buffer.
class Calls : Immovable {
 public:
  explicit Calls(const Library& mpi) : mpi_(mpi), memory_(std::make_unique<Memory>()) {}
  ~Calls();

  std::byte* room(size_t size) { return memory_->emplace_back(size).data(); }
  std::byte* copy_of(const void* source, size_t size);
  Handle element_of(size_t size);
  Handle operation(Combine combine);

  // `call` gets where to put its request, and gives MPI's code.
  template <class Call>
  void start(const Call& call) {
    mpi_.check(call(&requests_.emplace_back(0)));
  }
  void finish(std::string_view what, backend::Seconds timeout);

 private:
  using Memory = std::list<std::vector<std::byte>>;

  const Library& mpi_;
  std::unique_ptr<Memory> memory_;
  std::vector<Handle> types_;
  std::vector<Handle> operations_;
  std::vector<Handle> requests_;
};

// Cupola's own copy of a program's communicator, so that the two never take each other's messages.
class Group : Immovable {
 public:
  Group(Handle communicator, backend::Seconds timeout);
  ~Group();

  // Each rank's bytes, in their order.
  std::vector<std::byte> gather(std::span<const std::byte> own) const;

  Library& mpi;
  const backend::Seconds timeout;
  Handle handle = 0;
  int rank = 0;
  int size = 0;
};

}  // namespace cupola::host::mpi
