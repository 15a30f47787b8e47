#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/immovable.h"

namespace cupola::host {

// Address space for fibers' stacks. Only the pages that are touched take memory.
class StackArena : Immovable {
 public:
  // Twice the local memory that a GPU allows a thread.
  static constexpr size_t kStackSize = size_t{1} << 20;

  StackArena() = default;
  ~StackArena();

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

// Runs `body` again and again on a stack of its own, suspending after each run. It is never unwound, so a
// frame that is live when it is destroyed may own nothing. All calls come from one OS thread.
class Fiber : Immovable {
 public:
  Fiber(std::span<std::byte> stack, void (*body)(void*), void* argument);
  ~Fiber();

  void resume();
  void suspend();
  // Suspends it for good, from a signal handler that interrupted it.
  [[noreturn]] void abandon();

 private:
  void arrive(void* resumer);

  std::span<std::byte> stack_;
  void (*body_)(void*);
  void* argument_;
  void* context_;
  void* resumer_ = nullptr;

  // For sanitizers, which must be told of each switch.
  [[maybe_unused]] void* tracked_self_ = nullptr;
  [[maybe_unused]] void* tracked_resumer_ = nullptr;
  [[maybe_unused]] const void* resumer_stack_ = nullptr;
  [[maybe_unused]] size_t resumer_stack_size_ = 0;
};

}  // namespace cupola::host
