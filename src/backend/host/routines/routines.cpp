#include <memory>

#include "backend/host/routines/each.h"
#include "base/error.h"
#include "base/process.h"

namespace cupola::host {

const SharedLibrary& routines::SystemLibrary::get() {
  if (const SharedLibrary* known = loaded_) return *known;
  std::unique_ptr<SharedLibrary> own;
  try {
    own = std::make_unique<SharedLibrary>(environment(variable_).value_or(file_));
    own->keep_loaded();
    own->require<void*>(known_symbol_);
  } catch (const Error& error) {
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, advice_, ", or set ", variable_, " to its library.\n  ",
         error.what());
  }
  const SharedLibrary* first = nullptr;
  return loaded_.compare_exchange_strong(first, own.get()) ? *own.release() : *first;
}

size_t prepare_routine(const backend::NodeRoutine& routine) {
  return std::visit([](const auto& each) { return routines::prepare(each); }, routine);
}

void call_routine(const backend::LibraryCall& call) {
  std::visit(
      [&]<class Each>(const Each& each) {
        if constexpr (std::is_same_v<Each, backend::Gemm>) {
          throw std::logic_error("the host multiplies with kernels of its own");
        } else {
          routines::run(each, call);
        }
      },
      call.routine);
}

}  // namespace cupola::host
