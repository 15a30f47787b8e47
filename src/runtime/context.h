#pragma once

#include <cupola/context.h>

#include <mutex>
#include <vector>

#include "runtime/allocator.h"
#include "runtime/checking/findings.h"

namespace cupola {

class Context : Immovable {
 public:
  using Handle = cupola_context;
  static constexpr HandleKind kHandleKind = HandleKind::context;

  static std::shared_ptr<Context> create(std::string_view device_name,
                                         std::optional<bool> is_checking = std::nullopt);
  explicit Context(Device& device);
  ~Context() { device_.reclaimer().poll(); }

  Device& device() const { return device_; }
  Allocator& allocator() { return allocator_; }
  checking::Findings& findings() { return findings_; }
  void* native() const { return device_.native(device_.backend().native(), "a context"); }

  bool fuses() const { return fuses_.load(std::memory_order_relaxed); }
  void set_fusion(bool enabled) { fuses_ = enabled; }
  // From CUPOLA_PLAN_FOR: arrays are planned for a GPU of this many multiprocessors. 0 for the device itself.
  int planned_multiprocessors() const { return planned_multiprocessors_; }

  void count_launches(uint64_t count) { launches_.fetch_add(count, std::memory_order_relaxed); }
  void count_compile(bool from_cache) { ++(from_cache ? cache_hits_ : compiles_); }
  cupola_context_stats stats() const;

  bool can_access(const Context& peer) const;
  void enable_access(Context& peer) const;
  // Whether work on `other`, another device, may use this context's buffers.
  bool is_shared_with(const Device& other) const;

 private:
  Device& device_;
  Allocator allocator_;
  checking::Findings findings_;
  std::atomic<bool> fuses_;
  const int planned_multiprocessors_;
  std::atomic<uint64_t> launches_ = 0;
  std::atomic<uint64_t> compiles_ = 0;
  std::atomic<uint64_t> cache_hits_ = 0;

  mutable std::mutex peers_mutex_;
  std::vector<const Device*> shared_with_;
};

}  // namespace cupola
