#include "runtime/device.h"

namespace cupola {

void Device::refuse_other(const Device& other, std::string_view what, std::string_view user) const {
  if (std::string_view(info().id) == other.info().id) {
    if (is_checking_ != other.is_checking_)
      fail(CUPOLA_ERROR_INVALID_VALUE, what, " and ", user, " cannot meet: only ", is_checking_ ? user : what,
           " is from a context in the checking mode");
    fail(CUPOLA_ERROR_INVALID_VALUE, what, " and ", user,
         " are on different devices: one is from before the host's ",
         "device fault, and the other from after it");
  }
  fail(CUPOLA_ERROR_INVALID_VALUE, what, " is on ", other.info().id, ", but ", user, " is on ", info().id);
}

void* Device::native(void* handle, std::string_view what) const {
  if (!is_gpu()) fail(CUPOLA_ERROR_UNSUPPORTED, "on the host back end, ", what, " has no native handle");
  return handle;
}

void Device::add_stream(const std::shared_ptr<Timeline>& timeline) {
  timelines_.add(timeline);
  ++open_streams_;
}

void Device::finish_frees() {
  // Twice, because the first poll runs deferred releases and callbacks, which free more.
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::shared_ptr<Timeline>& timeline : timelines_.alive()) {
      timeline->give_back_spare_blocks();
      timeline->drain();
    }
    reclaimer_.poll();
  }
}

void Device::note_host_waited() {
  for (const std::shared_ptr<Timeline>& timeline : timelines_.alive()) timeline->order().note_host_waited();
}

void Device::trim_pools() {
  for (const std::shared_ptr<backend::MemoryPool>& pool : pools_.alive()) pool->trim(0);
  backend().trim_released_pools();
}

}  // namespace cupola
