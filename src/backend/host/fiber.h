#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/immovable.h"

namespace cupola::host {

// Address space for fibers' stacks. Only the pages that are touched take memory.
class StackArena : Immovable {
 public:
  StackArena() = default;
  ~StackArena();

  // Above its end, there is room for a StackTop of abi.cuh.
  std::span<std::byte> take();

  // An access that faults here has hit the guard below a stack.
  bool contains(const void* address) const;

 private:
  void add_slab();

  std::vector<std::span<std::byte>> slabs_;
  std::span<std::byte> unused_;  // the rest of the last slab
  size_t taken_ = 0;
  size_t inner_guards_ = 0;
};

// A stack, and the place where work on it stopped. It is never unwound, so a frame that is live when it is
// destroyed may own nothing. All calls come from one OS thread.
class Fiber : Immovable {
 public:
  // Stands for the calling thread's own stack.
  Fiber();
  // `body` starts at the first switch to it, and must not return.
  Fiber(std::span<std::byte> stack, void (*body)(void*), void* argument);
  ~Fiber();

  // Stops this fiber, which must be the one that runs, until something switches back to it. A signal handler
  // that interrupted it may call this too.
  void switch_to(Fiber& next);
  // For one that runs soon. The frames of a whole block do not fit in the nearest cache.
  void prefetch() const {
    for (const int offset : {0, 64, 128}) __builtin_prefetch(static_cast<const char*>(context_) + offset);
  }

 private:
  static void start(void* self);

  void* context_ = nullptr;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;

  // For sanitizers, which must be told of each switch.
  [[maybe_unused]] std::span<std::byte> stack_;
  [[maybe_unused]] void* tracked_ = nullptr;
};

}  // namespace cupola::host
