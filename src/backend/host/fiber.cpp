#include "backend/host/fiber.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <boost/context/detail/fcontext.hpp>
#include <cerrno>
#include <cstdlib>

#include "base/error.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define CUPOLA_FOR_ASAN(statement) statement
#else
#define CUPOLA_FOR_ASAN(statement)
#endif

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define CUPOLA_FOR_TSAN(statement) statement
#else
#define CUPOLA_FOR_TSAN(statement)
#endif

namespace cupola::host {
namespace {

// Boost's bare switch: its fiber class unwinds a stack to destroy it, which a kernel's frames do not allow.
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

constexpr size_t kMostStacksPerSlab = 32;
constexpr size_t kGuardSize = size_t{64} << 10;

// Each guard costs two mappings, and vm.max_map_count allows a process 65,530 of those. A machine with many
// cores could use them up, so past this many only the lowest stack of each slab gets one.
constexpr size_t kMostInnerGuards = 12288;
constinit std::atomic<size_t> inner_guards_of_process = 0;

}  // namespace

StackArena::~StackArena() {
  for (const std::span<std::byte> slab : slabs_) munmap(slab.data(), slab.size());
  inner_guards_of_process -= inner_guards_;
}

std::span<std::byte> StackArena::take() {
  if (unused_.empty()) {
    add_slab();
  } else if (inner_guards_of_process < kMostInnerGuards &&
             mprotect(unused_.data(), kGuardSize, PROT_NONE) == 0) {
    ++inner_guards_of_process;
    ++inner_guards_;
  }
  // The tops are staggered, or all of them would compete for the same few cache sets.
  constexpr size_t kStagger = 5 * size_t{64};
  const auto stack = unused_.subspan(kGuardSize, kStackSize - kGuardSize - taken_++ % 256 * kStagger);
  unused_ = unused_.subspan(kStackSize);
  return stack;
}

bool StackArena::contains(const void* address) const {
  return std::ranges::any_of(slabs_, [&](std::span<std::byte> slab) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(slab.data()) < slab.size();
  });
}

// Slabs start small, since a kernel that never waits needs one stack.
void StackArena::add_slab() {
  slabs_.reserve(slabs_.size() + 1);
  const size_t size = std::clamp<size_t>(taken_, 1, kMostStacksPerSlab) * kStackSize;
  void* slab = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (slab == MAP_FAILED) fail_with_errno(errno, "cannot map stacks for a block's threads");
  madvise(slab, size, MADV_NOHUGEPAGE);
  mprotect(slab, kGuardSize, PROT_NONE);
  unused_ = slabs_.emplace_back(static_cast<std::byte*>(slab), size);
}

Fiber::Fiber(std::span<std::byte> stack, void (*body)(void*), void* argument)
    : stack_(stack), body_(body), argument_(argument) {
  context_ = make_fcontext(stack.data() + stack.size(), stack.size(), [](transfer_t from) {
    auto& self = *static_cast<Fiber*>(from.data);
    self.arrive(from.fctx);
    while (true) {
      self.body_(self.argument_);
      self.suspend();
    }
  });
  CUPOLA_FOR_TSAN(tracked_self_ = __tsan_create_fiber(0));
  CUPOLA_FOR_TSAN(tracked_resumer_ = __tsan_get_current_fiber());
}

Fiber::~Fiber() {
  CUPOLA_FOR_TSAN(__tsan_destroy_fiber(tracked_self_));
#ifdef __SANITIZE_ADDRESS__
  // An abandoned fiber stopped on the signal stack, so how much it used of its own is not known.
  auto* lowest = static_cast<std::byte*>(context_);
  std::byte* const top = stack_.data() + stack_.size();
  if (lowest < stack_.data() || lowest > top) lowest = stack_.data();
  __asan_unpoison_memory_region(lowest, static_cast<size_t>(top - lowest));
#endif
}

void Fiber::resume() {
  CUPOLA_FOR_ASAN(__sanitizer_start_switch_fiber(&tracked_resumer_, stack_.data(), stack_.size()));
  CUPOLA_FOR_TSAN(__tsan_switch_to_fiber(tracked_self_, 0));
  context_ = jump_fcontext(context_, this).fctx;
  CUPOLA_FOR_ASAN(__sanitizer_finish_switch_fiber(tracked_resumer_, nullptr, nullptr));
}

void Fiber::suspend() {
  CUPOLA_FOR_ASAN(__sanitizer_start_switch_fiber(&tracked_self_, resumer_stack_, resumer_stack_size_));
  CUPOLA_FOR_TSAN(__tsan_switch_to_fiber(tracked_resumer_, 0));
  arrive(jump_fcontext(resumer_, nullptr).fctx);
}

void Fiber::abandon() {
  suspend();
  std::abort();
}

void Fiber::arrive(void* resumer) {
  CUPOLA_FOR_ASAN(__sanitizer_finish_switch_fiber(tracked_self_, &resumer_stack_, &resumer_stack_size_));
  resumer_ = resumer;
}

}  // namespace cupola::host
