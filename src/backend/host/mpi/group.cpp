#include "backend/host/mpi/group.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>
#include <tuple>

#include "base/error.h"

namespace cupola::host::mpi {
namespace {

constexpr std::string_view kJoining = "making the communicator";

}  // namespace

Calls::~Calls() {
  if (!requests_.empty()) {
    std::ignore = memory_.release();
    return;
  }
  for (Handle& type : types_) mpi_.free_type(&type);
  for (Handle& each : operations_) mpi_.free_op(&each);
}

std::byte* Calls::copy_of(const void* source, size_t size) {
  const auto* bytes = static_cast<const std::byte*>(source);
  return memory_->emplace_back(bytes, bytes + size).data();
}

Handle Calls::element_of(size_t size) {
  Handle type = 0;
  mpi_.check(mpi_.create_type(static_cast<int>(size), mpi_.constants.byte, &type));
  mpi_.check(mpi_.commit_type(&type));
  return types_.emplace_back(type);
}

Handle Calls::operation(Combine combine) {
  Handle made = 0;
  mpi_.check(mpi_.create_op(combine, 1, &made));
  return operations_.emplace_back(made);
}

void Calls::finish(std::string_view what, backend::Seconds timeout) {
  const auto start = std::chrono::steady_clock::now();
  while (!requests_.empty()) {
    std::array<uint64_t, 8> status{};  // larger than any MPI_Status
    int is_done = 0;
    mpi_.check(mpi_.test(&requests_.back(), &is_done, status.data()));
    if (is_done != 0) {
      requests_.pop_back();
    } else if (std::chrono::steady_clock::now() - start > timeout) {
      fail(CUPOLA_ERROR_COMMUNICATION, backend::describe_timeout(what, timeout));
    } else {
      std::this_thread::yield();  // there may be more ranks than cores
    }
  }
}

Group::Group(Handle communicator, backend::Seconds timeout) : mpi(Library::get()), timeout(timeout) {
  if (communicator == 0 || communicator == mpi.constants.null)
    fail(CUPOLA_ERROR_INVALID_VALUE, "the MPI communicator is null");
  int joins_two_groups = 0;
  mpi.check(mpi.test_inter(communicator, &joins_two_groups));
  if (joins_two_groups != 0)
    fail(CUPOLA_ERROR_UNSUPPORTED, "an inter-communicator has no collectives here; merge it first");

  Calls calls(mpi);
  auto* copy = reinterpret_cast<Handle*>(calls.room(sizeof(Handle)));
  calls.start([&](Handle* request) { return mpi.duplicate(communicator, copy, request); });
  calls.finish(kJoining, timeout);
  handle = *copy;
  mpi.check(mpi.set_error_handler(handle, mpi.constants.errors_return));
  mpi.check(mpi.rank(handle, &rank));
  mpi.check(mpi.size(handle, &size));
}

Group::~Group() {
  if (mpi.is_running()) mpi.free(&handle);
}

std::vector<std::byte> Group::gather(std::span<const std::byte> own) const {
  Calls calls(mpi);
  const size_t total = own.size() * static_cast<size_t>(size);
  const std::byte* source = calls.copy_of(own.data(), own.size());
  std::byte* all = calls.room(total);
  const Handle piece = calls.element_of(own.size());
  calls.start(
      [&](Handle* request) { return mpi.all_gather(source, 1, piece, all, 1, piece, handle, request); });
  calls.finish(kJoining, timeout);
  return {all, all + total};
}

}  // namespace cupola::host::mpi
