#include "runtime/context.h"

#include <algorithm>
#include <charconv>

#include "runtime/devices.h"

namespace cupola {
namespace {

int planned_multiprocessors_from_environment() {
  constexpr std::string_view kPrefix = "gpu:";
  constexpr int kMost = 1024;
  const auto text = environment("CUPOLA_PLAN_FOR");
  if (!text) return 0;
  int count = 0;
  const char* end = text->data() + text->size();
  if (text->starts_with(kPrefix) && std::from_chars(text->data() + kPrefix.size(), end, count).ptr == end &&
      count > 0 && count <= kMost) {
    return count;
  }
  fail(CUPOLA_ERROR_INVALID_VALUE, "CUPOLA_PLAN_FOR is ", quote(*text), ", but must be gpu:N, for 1 to ",
       kMost, " multiprocessors");
}

}  // namespace

Context::Context(Device& device)
    : device_(device),
      allocator_(device),
      fuses_(environment_switch("CUPOLA_FUSION", true)),
      planned_multiprocessors_(planned_multiprocessors_from_environment()) {}

std::shared_ptr<Context> Context::create(std::string_view device_name, std::optional<bool> is_checking) {
  Device& device = open_device(device_name, is_checking);
  device.require_usable();
  return std::make_shared<Context>(device);
}

cupola_context_stats Context::stats() const {
  device_.reclaimer().poll();
  return {.launches = launches_,
          .compiles = compiles_,
          .cache_hits = cache_hits_,
          .bytes_in_use = allocator_.in_use()};
}

bool Context::can_access(const Context& peer) const {
  device_.require_usable();
  if (&peer.device_ == &device_) return true;
  return device_.is_gpu() && peer.device_.is_gpu() && device_.backend().can_access(peer.device_.backend());
}

void Context::enable_access(Context& peer) const {
  if (!can_access(peer)) {
    fail(CUPOLA_ERROR_UNSUPPORTED, device_.info().id, " has no peer access to ", peer.device_.info().id);
  }
  if (&peer.device_ == &device_ || peer.is_shared_with(device_)) return;
  peer.device_.require_usable();
  device_.backend().enable_access(peer.device_.backend());
  peer.allocator_.pool()->share_with(device_.backend());  // a pool is not covered by the context's access
  const std::scoped_lock lock(peer.peers_mutex_);
  peer.shared_with_.push_back(&device_);
}

bool Context::is_shared_with(const Device& other) const {
  const std::scoped_lock lock(peers_mutex_);
  return std::ranges::find(shared_with_, &other) != shared_with_.end();
}

}  // namespace cupola
