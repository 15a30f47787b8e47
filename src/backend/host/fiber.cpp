#include "backend/host/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include <boost/context/detail/fcontext.hpp>
#include <cerrno>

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

// A guard page for each stack would exhaust vm.max_map_count on a machine with many cores.
constexpr size_t kStacksPerSlab = 32;
constexpr size_t kSlabSize = kStacksPerSlab * StackArena::kStackSize;

}  // namespace

StackArena::~StackArena() {
  for (std::byte* slab : slabs_) munmap(slab, kSlabSize);
}

std::span<std::byte> StackArena::take() {
  if (taken_ == slabs_.size() * kStacksPerSlab) {
    slabs_.reserve(slabs_.size() + 1);
    void* slab = mmap(nullptr, kSlabSize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (slab == MAP_FAILED) fail_with_errno(errno, "cannot map stacks for a block's threads");
    madvise(slab, kSlabSize, MADV_NOHUGEPAGE);
    mprotect(slab, static_cast<size_t>(getpagesize()), PROT_NONE);
    slabs_.push_back(static_cast<std::byte*>(slab));
  }
  // The tops are staggered, or all of them would compete for the same few cache sets.
  constexpr size_t kStagger = 5 * size_t{64};
  const size_t index = taken_++;
  return {slabs_.back() + index % kStacksPerSlab * kStackSize, kStackSize - index % 256 * kStagger};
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
  CUPOLA_FOR_ASAN(__asan_unpoison_memory_region(
      context_, stack_.data() + stack_.size() - static_cast<std::byte*>(context_)));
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

void Fiber::arrive(void* resumer) {
  CUPOLA_FOR_ASAN(__sanitizer_finish_switch_fiber(tracked_self_, &resumer_stack_, &resumer_stack_size_));
  resumer_ = resumer;
}

}  // namespace cupola::host
