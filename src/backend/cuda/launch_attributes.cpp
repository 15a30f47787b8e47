#include "backend/cuda/launch_attributes.h"

#include <algorithm>
#include <cstring>

namespace cupola::cuda {

template <class Value>
void LaunchAttributes::add(int id, const Value& value) {
  LaunchAttribute& item = items_.at(count_++) = {id, {}};
  std::memcpy(&item.value, &value, sizeof value);
}

LaunchAttributes::LaunchAttributes(const PrimaryContext& context, const backend::Launch& launch, For use) {
  constexpr int kFirstWithCarveout = 12050;
  if (launch.shape.cooperative) add(kLaunchCooperative, 1);
  if (launch.shape.cluster[0] != 0) add(kLaunchCluster, launch.shape.cluster);
  if (launch.shape.dependent && use == For::stream) add(kLaunchDependent, 1);
  if (!launch.tuning) return;
  const backend::LaunchTuning& tuning = *launch.tuning;
  if (tuning.priority != 0) add_priority(context, tuning.priority);
  if (tuning.shared_carveout_percent != 0 && context.driver().version >= kFirstWithCarveout)
    add(kLaunchCarveout, tuning.shared_carveout_percent);
  if (tuning.l2_window_bytes != 0) add_l2_window(context, tuning);
}

void LaunchAttributes::add_priority(const PrimaryContext& context, int priority) {
  int last = 0;
  int soonest = 0;
  context.call(&Driver::get_priority_range, &last, &soonest);
  add(kLaunchPriority, std::clamp(priority, soonest, last));
}

void LaunchAttributes::add_l2_window(const PrimaryContext& context, const backend::LaunchTuning& tuning) {
  const auto most = [&](int attribute) {
    int value = 0;
    context.call(&Driver::device_get_attribute, &value, attribute, context.device());
    return static_cast<size_t>(value);
  };
  const size_t size = std::min(tuning.l2_window_bytes, most(kDeviceMaxL2Window));
  const size_t room = most(kDeviceMaxPersistingL2);
  if (size == 0 || room == 0) return;
  // Asking to keep more than fits would only make the window's lines evict each other.
  const float ratio = tuning.l2_hit_percent != 0
                          ? static_cast<float>(tuning.l2_hit_percent) / 100
                          : std::min(1.0F, static_cast<float>(room) / static_cast<float>(size));

  // Lines stay only in a part of the cache that is set aside. Other data has that part while they do not.
  const size_t wanted = std::min(room, static_cast<size_t>(static_cast<double>(size) * ratio));
  size_t set_aside = 0;
  context.call(&Driver::get_limit, &set_aside, kLimitPersistingL2);
  if (set_aside < wanted) {
    const PrimaryContext::Relaxed relaxed(context);
    context.attempt(&Driver::set_limit, kLimitPersistingL2, wanted);  // a shared GPU refuses
  }
  add(kLaunchL2Window, L2Window{tuning.l2_window, size, ratio, kAccessPersisting, kAccessStreaming});
}

}  // namespace cupola::cuda
