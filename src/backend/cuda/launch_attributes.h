#pragma once

#include <array>

#include "backend/command.h"
#include "backend/cuda/primary_context.h"

namespace cupola::cuda {

// What a plain launch cannot say. Those that only tune are left out where the GPU or the driver lacks them.
class LaunchAttributes {
 public:
  // A graph says with an edge that a node may start early.
  enum class For : uint8_t { stream, graph };

  static bool needed(const backend::Launch& launch) {
    return launch.shape.cooperative || launch.shape.dependent || launch.shape.cluster[0] != 0 ||
           launch.tuning.has_value();
  }

  LaunchAttributes(const PrimaryContext& context, const backend::Launch& launch, For use);

  std::span<LaunchAttribute> items() { return std::span(items_).first(count_); }

 private:
  template <class Value>
  void add(int id, const Value& value);
  void add_priority(const PrimaryContext& context, int priority);
  void add_l2_window(const PrimaryContext& context, const backend::LaunchTuning& tuning);

  std::array<LaunchAttribute, 6> items_;
  size_t count_ = 0;
};

}  // namespace cupola::cuda
