#include "backend/host/mpi/library.h"

#include <array>

#include "backend/command.h"
#include "base/error.h"
#include "base/process.h"

namespace cupola::host::mpi {
namespace {

struct Loaded {
  std::mutex mutex;
  std::unique_ptr<Library> library;
};

}  // namespace

Library& Library::get() {
  auto& [mutex, library] = per_process<Loaded>();
  const std::scoped_lock lock(mutex);
  std::string rejected;
  for (const std::string& path : loaded_libraries("libmpi")) {
    if (library != nullptr) break;
    try {
      library = std::make_unique<Library>(path);
    } catch (const Error& error) {
      rejected += concat("\n  ", error.what());
    }
  }
  if (library == nullptr) {
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
         "the program has no shared MPI library that is initialized; call MPI_Init_thread first", rejected);
  }
  if (!library->is_running()) fail(CUPOLA_ERROR_INVALID_STATE, "MPI has been finalized");
  return *library;
}

Library::Library(const std::string& path) : file_(path) {
#define CUPOLA_MPI_RESOLVE(member, symbol, params) file_.resolve(member, #symbol);
  CUPOLA_MPI_ENTRY_POINTS(CUPOLA_MPI_RESOLVE)
#undef CUPOLA_MPI_RESOLVE
  if (!is_running()) fail(CUPOLA_ERROR_INVALID_STATE, path, " is not initialized, or has been finalized");
  file_.keep_loaded();
  constants = find_constants();

  // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
  const OnDelete drain = [](Handle, int, void* self, void*) {
    quietly([&] {
      for (const auto& transport : static_cast<Library*>(self)->transports_.alive()) transport->drain();
    });
    return 0;
  };
  // Nobody duplicates the attribute, but Open MPI takes no null function for that.
  const auto copy_nothing = +[](Handle, int, void*, void*, void*, int* is_copied) { return *is_copied = 0; };
  int key = 0;
  check(create_key(reinterpret_cast<void*>(copy_nothing), drain, &key, nullptr));
  check(set_attribute(constants.self, key, this));
}

Library::Constants Library::find_constants() const {
  int major = 0;
  int minor = 0;
  if (const auto abi_version = file_.find<int (*)(int*, int*)>("MPI_Abi_get_version"))
    abi_version(&major, &minor);
  if (major > 0)
    return {.byte = 0x247, .errors_return = 0x143, .self = 0x102, .null = 0x100, .thread_multiple = 4096};
  if (file_.find<void*>("ompi_mpi_byte") == nullptr)
    return {.byte = 0x4c00010d,
            .errors_return = 0x54000001,
            .self = 0x44000001,
            .null = 0x04000000,
            .thread_multiple = 3};
  const auto object = [&](const char* name) { return backend::address_of(file_.require_variable(name)); };
  return {.byte = object("ompi_mpi_byte"),
          .errors_return = object("ompi_mpi_errors_return"),
          .self = object("ompi_mpi_comm_self"),
          .null = object("ompi_mpi_comm_null"),
          .thread_multiple = 3};
}

void Library::check(int code) const {
  if (code == 0) return;
  std::array<char, 1024> text{};
  int length = 0;
  error_string(code, text.data(), &length);
  fail(CUPOLA_ERROR_COMMUNICATION, "MPI failed: ", text.data());
}

bool Library::is_running() const {
  int has_begun = 0;
  int has_ended = 0;
  initialized(&has_begun);
  finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

}  // namespace cupola::host::mpi
