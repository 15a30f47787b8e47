#include "runtime/checking/guards.h"

#include <algorithm>
#include <vector>

namespace cupola::checking {
namespace {

// Not a NaN, which `y[i] *= 2` would leave as it was.
constexpr uint8_t kGuard = 0xa5;

void fill(backend::Queue& queue, backend::Address address, size_t size, uint8_t value) {
  queue.submit(backend::Fill{.destination = address, .count = size, .pattern = value, .width = 1});
}

void lay_guards(backend::Queue& queue, backend::Address address, size_t size) {
  fill(queue, address - kGuardBytes, kGuardBytes, kGuard);
  fill(queue, address + size, kGuardBytes, kGuard);
  queue.synchronize();
}

}  // namespace

void prepare_guarded(backend::Queue& queue, backend::Address address, size_t size) {
  fill(queue, address, size, kFresh);
  lay_guards(queue, address, size);
}

std::optional<int64_t> find_breach(backend::Queue& queue, backend::Address address, size_t size) {
  const auto is_changed = [](uint8_t byte) { return byte != kGuard; };
  std::optional<int64_t> breach;
  std::vector<uint8_t> guard(kGuardBytes);
  queue.download(guard.data(), address + size, kGuardBytes);
  if (const auto after = std::ranges::find_if(guard, is_changed); after != guard.end()) {
    breach = static_cast<int64_t>(size) + (after - guard.begin());
  } else {
    queue.download(guard.data(), address - kGuardBytes, kGuardBytes);
    const auto before = std::find_if(guard.rbegin(), guard.rend(), is_changed);
    if (before != guard.rend()) breach = -1 - (before - guard.rbegin());
  }
  if (breach) lay_guards(queue, address, size);
  return breach;
}

}  // namespace cupola::checking
